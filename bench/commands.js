// Every other command through each interface, in a small repository and in one with 100,000 files and a long history.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { libraryCaller, mcpCaller } from "./callers.js";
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

const CHECK = `\`${TEST}\` passes`;
const QUESTION = "Is it right?";

/**
 * One round. Each call gives the arguments for every interface that has the command, and answers with the id of its
 * session.
 */
async function round(call, { git, start, tasks }) {
  await call("run --dry-run", { cli: [PACKET], mcp: ["run", { prompt: PACKET, dry_run: true }] });
  const id = await call("run", { cli: [PACKET], mcp: ["run", { prompt: PACKET }], library: ["run", PACKET] });
  const review = ["review", { session: id, fresh: true }];
  await call("review", { cli: [id, "--fresh"], mcp: review, library: review });
  await call("debate", { cli: [QUESTION], mcp: ["debate", { question: QUESTION }], library: ["debate", QUESTION] });
  await call("report", { cli: [id] });
  await call("land", { cli: [id], mcp: ["land", { session: id }], library: ["land", id] });
  const range = `${start}..HEAD`;
  await call("verify", { cli: ["--range", range], library: ["verify", { range }] });
  await git("reset", "--quiet", start);
  await call("check", { cli: ["--done-when", CHECK], mcp: ["check", { done_when: [CHECK] }] });
  await git("reset", "--quiet", "--hard");
  const plan = await call("plan", { cli: [PACKET], mcp: ["plan", { goal: PACKET }], library: ["plan", PACKET] });
  await call("implement", { cli: [plan], mcp: ["implement", { session: plan }], library: ["implement", plan] });
  await call("batch", {
    cli: [tasks, "--fresh"],
    mcp: ["batch", { file: tasks, fresh: true }],
    library: ["batch", tasks, { fresh: true }],
  });
  await call("session wait", { cli: [id], mcp: ["wait", { session: id }], library: ["wait", id] });
  await call("session list", { cli: [], mcp: ["list", {}] });
  await call("watch", { cli: [] });
  await call("session logs", { cli: [id] });
}

export async function measureCommands() {
  const columns = [];
  for (const size of SIZES) columns.push(...(await inScratch((scratch) => timeAll(scratch, size))));
  return [
    ["ms", ...columns.map(({ title }) => title)],
    ...[...columns[0].times.keys()].map((name) => [
      name,
      ...columns.map(({ times }) => times.get(name)?.toFixed(0) ?? ""),
    ]),
  ];
}

/** The least time of each command. Round 0 only warms the pool. */
async function timeAll(scratch, { files, commits }) {
  const { root } = await createRepository(scratch, files, commits);
  const agent = path.join(scratch, "agent.sh");
  fs.writeFileSync(agent, AGENT, { mode: 0o755 });
  // Also as `claude`, which a debate takes for its second family.
  const user = createUser(scratch, agent)({ cwd: root });
  const { stdout: key } = await user("csa", ["key"]);
  const config = `run.tool = "any"\nreview.tool = "any"\ntools.any.command = ["${agent}"]\nverify.keys = ["${key}"]\n`;
  fs.writeFileSync(path.join(root, "csa.toml"), config);
  fs.writeFileSync(`${root}.md`, `- [ ] Make src/double.sh double its argument.\n  Done when: ${CHECK}\n`);
  await user("git", ["commit", "--message=Configure", "csa.toml"]);
  const { stdout: start } = await user("git", ["rev-parse", "HEAD"]);

  const interfaces = {
    cli: async (...args) => {
      const { stdout, durationMs } = await user("csa", args);
      return { session: /Session (\w+)/.exec(stdout)?.[1], durationMs };
    },
    mcp: await mcpCaller(user),
    library: libraryCaller(user),
  };
  const scene = { git: (...args) => user("git", args), start, tasks: `${root}.md` };
  const columns = Object.keys(interfaces).map((way) => ({
    way,
    title: `${files.toLocaleString("en")} files, ${way}`,
    times: new Map(),
  }));
  for (let number = 0; number <= ROUNDS; number++) {
    for (const { way, times } of number === 0 ? columns.slice(0, 1) : columns) {
      await round(async (name, ways) => {
        if (!ways[way]) return undefined;
        await sleep(100);
        const args = way === "cli" ? [...name.split(" "), ...ways.cli] : ways[way];
        const { session, decision, verified, durationMs } = await interfaces[way](...args);
        assert.ok((decision ?? "approve") === "approve" && verified !== false, `${name} through ${way} failed`);
        if (number > 0) times.set(name, Math.min(times.get(name) ?? durationMs, durationMs));
        return session;
      }, scene);
    }
  }
  return columns;
}
