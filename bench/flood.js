// What an agent that prints a gigabyte costs the supervisor in memory, and the user in disk.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { inScratch } from "./measure.js";
import { MEBIBYTE, peakMemory } from "./memory.js";
import { createRepository, PACKET } from "./repository.js";
import { createUser } from "./user.js";

const GIGABYTE = 1_000_000_000;

const event = (bytes) =>
  JSON.stringify({ type: "assistant", message: { model: "scripted", content: [{ text: "x".repeat(bytes) }] } });

const FLOODS = {
  "1 GB as one line": "tr '\\0' x < /dev/zero",
  "1 GB of short lines": "yes 'a line of a build log, some sixty characters in its length'",
  "1 GB of 2 kB events": `yes '${event(2000)}'`,
  "1 GB of 1 MB events": `printf '%s\\n' '${event(1_000_000)}' > "$CSA_SESSION_DIR/event"; while cat "$CSA_SESSION_DIR/event"; do :; done`,
};

export async function measureFloods() {
  const rows = [];
  for (const [what, source] of Object.entries(FLOODS))
    rows.push(await inScratch(async (scratch) => [what, ...(await flood(scratch, source))]));
  return [["The agent prints", "Supervisor's peak, MiB", "State on disk, MiB"], ...rows];
}

async function flood(scratch, source) {
  const [script, state] = [path.join(scratch, "flood.sh"), path.join(scratch, "state")];
  const then = path.join(import.meta.dirname, "fixtures/claude.sh");
  fs.writeFileSync(script, `#!/bin/sh\n{ ${source}; } | head -c ${GIGABYTE}; echo; exec '${then}'\n`, { mode: 0o755 });
  const { root } = await createRepository(scratch, 100);
  const user = createUser(scratch, script)({ cwd: root, env: { XDG_STATE_HOME: state } });
  const { session, pid } = JSON.parse((await user("csa", ["run", "--detach", "--json", PACKET])).stdout);
  const peak = await peakMemory(pid);
  assert.match((await user("csa", ["session", "wait", session])).stdout, /^APPROVE/);
  const disk = Number.parseInt((await user("du", ["-sk", state])).stdout, 10) * 1024;
  return [peak, disk].map((bytes) => (bytes / MEBIBYTE).toFixed(0));
}
