// Rows that time a command with 5,000 sessions on record against itself with 5.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { createRepository } from "./repository.js";
import { runCsa } from "./runners.js";
import { createUser } from "./user.js";

const [MANY, FEW] = [5000, 5];

export const CROWD_ROWS = [
  { name: "list", rounds: 21, ...crowded("session list", (text) => text.trim().split("\n").length) },
  { name: "list-json", rounds: 21, ...crowded("session list --json", (text) => JSON.parse(text).length) },
  { name: "watch", rounds: 21, ...crowded("watch", watched) },
];

/** `counted` says how many sessions the output accounts for. */
function crowded(line, counted) {
  return {
    title: `csa ${line}, ${MANY.toLocaleString("en")} sessions`,
    peer: `with ${FEW} sessions`,
    async prepare(scratch) {
      const repository = await createRepository(scratch, 100);
      const trial = async (amount) => {
        const user = createUser(scratch);
        multiply((await runCsa(user, repository)).session, amount);
        return async () => {
          const { stdout, durationMs } = await user("csa", line.split(" "), { cwd: repository.root });
          assert.equal(counted(stdout), amount);
          return durationMs;
        };
      };
      return [await trial(MANY), await trial(FEW)];
    },
  };
}

/** Copies a real session's record under other ids. */
function multiply({ session, result_path }, amount) {
  const folder = path.dirname(result_path);
  const record = fs.readFileSync(path.join(folder, "record.jsonl"), "utf8");
  for (let copy = 1; copy < amount; copy++) {
    const id = `${copy}`.padStart(session.length, "0");
    fs.mkdirSync(path.join(folder, "..", id));
    fs.writeFileSync(path.join(folder, "..", id, "record.jsonl"), record.replaceAll(session, id));
  }
}

function watched(frame) {
  return frame.match(/^\w+ +approve/gm).length + Number(/^(\d+) more/m.exec(frame)?.[1] ?? 0);
}
