// A row's `prepare(scratch)` gives two trials, csa's and its peer's. A trial does the thing once, throws unless it
// really happened, and answers with the milliseconds of the timed part.

import assert from "node:assert/strict";
import { BATCH_ROWS } from "./batch.js";
import { CROWD_ROWS } from "./crowd.js";
import { INTERFACE_ROWS } from "./interfaces.js";
import { SANDCASTLE } from "./peers.js";
import { ralphyRow } from "./ralphy.js";
import { createRepository } from "./repository.js";
import { inboxRow, roleRow } from "./roles.js";
import { csaRunner, runCsa, sandcastleRunner } from "./runners.js";
import { createUser } from "./user.js";
import { VERIFY_ROWS } from "./verify.js";

const [SMALL, LARGE] = [100, 20_000];

export const ROWS = [
  { name: "task", rounds: 15, ...task({ files: SMALL, first: false }) },
  { name: "first", rounds: 9, ...task({ files: SMALL, first: true }) },
  { name: "large", rounds: 7, ...task({ files: LARGE, first: false }) },
  { name: "large-first", rounds: 3, ...task({ files: LARGE, first: true }) },
  { name: "many", rounds: 5, ...ralphyRow },
  ...BATCH_ROWS,
  ...VERIFY_ROWS,
  { name: "role", rounds: 15, ...roleRow },
  { name: "inbox", rounds: 21, ...inboxRow },
  ...INTERFACE_ROWS,
  { name: "version", rounds: 21, ...command("--version", /^\d+\.\d+\.\d+/) },
  { name: "result", rounds: 21, ...command("session result ID", /^APPROVE/) },
  { name: "wait", rounds: 21, ...command("session wait ID", /^APPROVE/) },
  ...CROWD_ROWS,
];

function task({ files, first }) {
  return {
    title: `${first ? "First task in a repository" : "One checked task, warm pool"}, ${files.toLocaleString("en")} files`,
    peer: `${SANDCASTLE.name} ${SANDCASTLE.version}`,
    async prepare(scratch) {
      const shared = first ? undefined : await createRepository(scratch, files);
      const runners = [csaRunner(scratch), await sandcastleRunner(scratch)];
      return runners.map((run) => async () => run(shared ?? (await createRepository(scratch, files))));
    },
  };
}

/** `ID` stands for a finished session. */
function command(line, expected) {
  return {
    title: `csa ${line}`,
    peer: "node -e 0",
    async prepare(scratch) {
      const [user, repository] = [createUser(scratch), await createRepository(scratch, SMALL)];
      const { session } = await runCsa(user, repository);
      const args = line.replace("ID", session.session).split(" ");
      const csa = async () => {
        const { stdout, durationMs } = await user("csa", args, { cwd: repository.root });
        assert.match(stdout, expected);
        return durationMs;
      };
      return [csa, async () => (await user("node", ["-e", "0"])).durationMs];
    },
  };
}
