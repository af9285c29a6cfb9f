// Batches of independent tasks on four jobs, each checked and landed.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import toml from "@iarna/toml";
import { inScratch } from "./measure.js";
import { MEBIBYTE, peakMemory } from "./memory.js";
import { createRepository } from "./repository.js";
import { createUser } from "./user.js";

export const BATCH_AGENT = path.join(import.meta.dirname, "fixtures/batch-claude.sh");

export const BATCH_ROWS = [
  {
    name: "batch",
    rounds: 3,
    title: "16 tasks of 4 s with a 1 s check, 4 jobs, landed",
    peer: "the ideal: 4 x 4 s + 1 s",
    async prepare(scratch) {
      const run = await batchRunner(scratch);
      return [() => run({ tasks: 16, work: 4, check: 1 }), () => 17_000];
    },
  },
];

export function writeTasks(root, { tasks, work = 0, check = 0 }) {
  const list = Array.from({ length: tasks }, (_, index) => ({
    name: `task-${index}`,
    prompt: `Write out/${index} in ${work} s`,
    done_when: [`\`${check > 0 ? `sleep ${check}; ` : ""}test -s out/${index}\` passes`],
  }));
  fs.writeFileSync(`${root}.toml`, toml.stringify({ tasks: list }));
  return `${root}.toml`;
}

export async function assertLanded(user, tasks) {
  assert.equal((await user("git", ["rev-list", "--count", "--no-merges", "HEAD", "--", "out"])).stdout, `${tasks}`);
  assert.equal((await user("git", ["ls-files", "out"], { lines: true })).stdout.length, tasks);
}

/** Every run starts from the same commit, with the pool as the last one left it. */
export async function batchRunner(scratch) {
  const { root } = await createRepository(scratch, 100);
  const user = createUser(scratch, BATCH_AGENT)({ cwd: root });
  const { stdout: start } = await user("git", ["rev-parse", "HEAD"]);
  return async (shape) => {
    await user("git", ["reset", "--quiet", "--hard", start]);
    const { durationMs } = await user("csa", ["batch", writeTasks(root, shape), "--land", "--fresh"]);
    await assertLanded(user, shape.tasks);
    return durationMs;
  };
}

export async function measureGrowth() {
  const rows = [];
  for (const tasks of [50, 500]) rows.push(await inScratch((scratch) => grow(scratch, tasks)));
  const beside = (figure, first) => `${figure.toFixed(0)} (${(figure / first).toFixed(2)}x)`;
  return [
    ["Instant tasks in a batch", "Time for each, ms", "Supervisor's peak, MiB"],
    ...rows.map(({ tasks, each, peak }) => [`${tasks}`, beside(each, rows[0].each), beside(peak, rows[0].peak)]),
  ];
}

async function grow(scratch, tasks) {
  const { root } = await createRepository(scratch, 100);
  const user = createUser(scratch, BATCH_AGENT)({ cwd: root });
  const start = performance.now();
  const started = await user("csa", ["batch", writeTasks(root, { tasks }), "--land", "--detach", "--json"]);
  const { session, pid } = JSON.parse(started.stdout);
  const [peak] = await Promise.all([peakMemory(pid, 50), user("csa", ["session", "wait", session])]);
  const each = (performance.now() - start) / tasks;
  await assertLanded(user, tasks);
  return { tasks, each, peak: peak / MEBIBYTE };
}
