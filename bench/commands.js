// Every other command, in a small repository and in one with 100,000 files and a long history.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inScratch } from "./measure.js";
import { createRepository, PACKET, TEST } from "./repository.js";
import { createUser } from "./user.js";

const SIZES = [
  { files: 100, commits: 1 },
  { files: 100_000, commits: 20_000 },
];

const ROUNDS = 3;

/** Does any job at once, and finds nothing wrong. */
const AGENT = `#!/bin/sh
cat > /dev/null
[ "$CSA_JOB" != work ] || echo 'echo $(($1 * 2))' > src/double.sh
[ "$CSA_JOB" != plan ] || echo '- [ ] Multiply' > "$CSA_SESSION_DIR/artifacts/TODO.md"
cat > "$CSA_RESULT_TOML_PATH_CONTRACT" <<REPORT
result = { status = "success", attempt_nonce = "$CSA_RESULT_TOML_ATTEMPT_NONCE", summary = "Double the argument" }
report = { what_was_done = "As asked.", risks_identified = [] }
review = { verdict = "CLEAN" }
debate = { verdict = "APPROVE", key_points = ["It doubles"], argument = "It multiplies by two." }
REPORT
`;

export async function measureCommands() {
  const columns = [];
  for (const size of SIZES) columns.push(await inScratch((scratch) => timeAll(scratch, size)));
  return [
    [
      "csa, ms",
      ...SIZES.map(
        ({ files, commits }) => `${files.toLocaleString("en")} files, ${commits.toLocaleString("en")} commits`,
      ),
    ],
    ...[...columns[0].keys()].map((name) => [name, ...columns.map((times) => times.get(name).toFixed(0))]),
  ];
}

/** The least time of each command. Round 0 only warms the pool. */
async function timeAll(scratch, { files, commits }) {
  const { root } = await createRepository(scratch, files, commits);
  const agent = path.join(scratch, "agent.sh");
  fs.writeFileSync(agent, AGENT, { mode: 0o755 });
  const user = createUser(scratch)({ cwd: root });
  const { stdout: key } = await user("csa", ["key"]);
  const config = `run.tool = "any"\nreview.tool = "any"\ntools.any.command = ["${agent}"]\nverify.keys = ["${key}"]\n`;
  fs.writeFileSync(path.join(root, "csa.toml"), config);
  fs.writeFileSync(`${root}.md`, `- [ ] Make src/double.sh double its argument.\n  Done when: \`${TEST}\` passes\n`);
  await user("git", ["commit", "--message=Configure", "csa.toml"]);
  const { stdout: start } = await user("git", ["rev-parse", "HEAD"]);

  const times = new Map();
  for (let round = 0; round <= ROUNDS; round++) {
    const csa = async (name, ...args) => {
      await sleep(100);
      const { stdout, durationMs } = await user("csa", [...name.split(" "), ...args]);
      if (round > 0) times.set(name, Math.min(times.get(name) ?? durationMs, durationMs));
      return /Session (\w+)/.exec(stdout)?.[1];
    };
    await csa("run --dry-run", PACKET);
    const id = await csa("run", PACKET);
    await csa("review", id, "--fresh");
    await csa("debate", "Is it right?");
    await csa("report", id);
    await csa("land", id);
    await csa("verify --range", `${start}..HEAD`);
    await user("git", ["reset", "--quiet", start]);
    await csa("check", "--done-when", `\`${TEST}\` passes`);
    await user("git", ["reset", "--quiet", "--hard"]);
    await csa("implement", await csa("plan", PACKET));
    await csa("batch", `${root}.md`, "--fresh");
    for (const name of ["session list", "watch"]) await csa(name);
    await csa("session logs", id);
  }
  return times;
}
