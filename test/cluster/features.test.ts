// What a local batch can do, on workers.
import fs from "node:fs";
import { expect } from "vitest";
import { decisions, OBEDIENT, task, writeBatch } from "../batch/support.ts";
import { test } from "../support/project.ts";
import { createFleet, delegating, useServer } from "./fleet.ts";

const server = useServer();

test("a plan's tasks have their role, reviewer, children and husky's hooks on a worker, which can then be cleaned", async ({
  project,
}) => {
  const p = await project({
    author: "cd $CSA_SESSION_DIR/artifacts; echo Plan > TODO.md; cp $NOTES/../tasks.toml .; say success",
    files: { "roles/smith.md": "THE-CHARTER", ".husky/pre-commit": "test ! -e lib/bad\n" },
  });
  p.configure({ ...p.config, tools: { planner: p.config.tools.author }, run: {} });
  p.write(".husky/_/.gitignore", "*");
  p.write(".husky/_/pre-commit", '#!/bin/sh\nsh -e "$(dirname "$0")/../pre-commit"\n');
  const reviewer = p.agent("reviewer", "pass");
  const own = { review: { tool: "reviewer" }, tools: { reviewer } };
  const shared = { roles: { smith: { owns: ["lib/"] } } };
  const fleet = await createFleet(server, p, { names: ["one"], own, shared });
  await p.sh("git config core.hooksPath .husky/_");
  await fleet.start();
  writeBatch(p, [
    task("a", delegating("echo child > lib/a")),
    task("b", "echo b > lib/b; if [ $CSA_ATTEMPT = 2 ]; then rm lib/bad; else touch lib/bad; fi", {
      role: "smith",
      depends_on: "a",
    }),
  ]);

  const plan = await p.json("plan", "Make them", "--tool", "planner");
  const batch = await p.json("implement", plan.session, "--cluster", "--review", "--land");
  expect(batch, batch.why).toMatchObject({ outcome: "approve", landed: true });
  expect([p.read("lib/a"), p.has("lib/bad")]).toEqual(["child\n", false]);
  expect(p.prompt("work", 2)).toMatch(/THE-CHARTER[^]*hook_failed/);
  expect(p.started("review")).toBeGreaterThanOrEqual(2);
  expect((await p.csa("report", batch.session)).exitCode).toBe(0);
  expect((await p.csa("verify", "--range", `${p.start}..HEAD`, "--exact")).exitCode).toBe(0);

  const onWorker = { env: fleet.workers.one.env, cwd: p.top };
  const keptByClean = async () =>
    JSON.parse((await p.csaWith(onWorker, "session", "clean", "--days", "0", "--json")).stdout).kept;
  expect(await keptByClean()).toEqual([]);
  const large = task("c", "echo c > lib/c; head -c 22000000 /dev/zero > $CSA_SESSION_DIR/artifacts/large");
  const more = await p.json("batch", writeBatch(p, [large], "../more.toml"), "--cluster");
  expect(more.outcome).toBe("approve");
  expect(await keptByClean()).toEqual([expect.stringContaining(more.tasks[0].session)]);
});

test("workers spend from one budget while they run, and the work that used it up still lands", async ({ project }) => {
  const p = await project();
  const own = { run: { tool: "codex", jobs: 2 }, tools: { codex: { price: { input: 1, output: 5 } } } };
  const fleet = await createFleet(server, p, { names: ["one"], own, run: { attempts: 9 } });
  const dollar = `echo '{"type":"turn.completed","usage":{"input_tokens":1000000,"output_tokens":0}}'`;
  fs.symlinkSync(p.agent("codex", `${OBEDIENT}\n${dollar}`).command[0], `${p.top}/bin/codex`);
  await fleet.start();
  const file = writeBatch(p, [task("a"), task("b", undefined, { depends_on: "a" })]);
  const first = await p.json("batch", file, "--cluster", "--land", "--budget", "1");
  expect(first).toMatchObject({ outcome: "escalate budget_exceeded", usage: { cost_usd: 1 } });
  expect([decisions(first), p.read("lib/a")]).toEqual([{ a: "approve", b: null }, "a\n"]);

  const endless = writeBatch(
    p,
    ["c", "d", "e"].map((name) => task(name, "echo $CSA_ATTEMPT > lib/try")),
    "../more.toml",
  );
  const second = await p.json("batch", endless, "--cluster", "--budget", "6");
  expect(second.outcome).toContain("budget_exceeded");
  expect(second.usage.cost_usd).toBeLessThanOrEqual(8);
});

test("a deadline stops the agents, the manager's word on a task holds, and no check reads a worker's files", async ({
  project,
}) => {
  const p = await project();
  const peek = `${p.write("../one/private.txt", "private")} contains "private"`;
  const shared = { roles: { curious: { done_when: peek } } };
  const fleet = await createFleet(server, p, { names: ["one"], shared, run: { attempts: 1 } });
  await fleet.start();
  const file = writeBatch(p, [
    task("a", undefined, { role: "curious" }),
    task("b", "cat lib/a > lib/b", { depends_on: "a" }),
  ]);
  const first = await p.json("batch", file, "--cluster");
  expect(first.why).toContain("a worker reads no file outside");
  await p.csaWith({ reject: true }, "decide", first.tasks[0].session, "approve", "--reason", "Fine");
  const second = await p.json("batch", file, "--cluster", "--land");
  expect(second, second.why).toMatchObject({ outcome: "approve", landed: true });
  expect(fleet.ran()).toHaveLength(2);

  const slow = writeBatch(p, [task("c", "sleep $FOREVER")], "../more.toml");
  expect((await p.json("batch", slow, "--cluster", "--deadline", "3")).outcome).toContain("escalate timeout");
  expect(p.sleepers()).toEqual([]);
});
