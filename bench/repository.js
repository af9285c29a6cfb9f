// The repository in which every runner does the same task, and the proof that it did.
import assert from "node:assert/strict";
import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { quote } from "shell-quote";
import { createUser } from "./user.js";

export const TEST = "sh test.sh";
export const PACKET = `Make src/double.sh double its argument.\n\nSCOPE:\n- src/**\n\nDONE WHEN:\n- \`${TEST}\` passes\n`;

export async function createRepository(scratch, size, commits = 1) {
  const root = fs.mkdtempSync(path.join(scratch, "repository-"));
  const passed = `${root}.passed`;
  const owner = createUser(scratch)({ cwd: root });
  const git = async (...args) => (await owner("git", args)).stdout;

  await git("init", "--initial-branch=main");
  await git("config", "user.name", "Bench");
  await git("config", "user.email", "bench@example.com");
  await owner({ input: commit("refs/heads/main", files(size, passed)) + laterCommits(commits - 1) })`git fast-import`;
  await git("reset", "--hard");

  return {
    root,
    /** Real tasks seldom share a base, so a runner must not gain from what it remembers of the last one. */
    async advance() {
      fs.rmSync(passed, { force: true });
      fs.writeFileSync(path.join(root, "version.txt"), randomUUID());
      await git("commit", "--message=Move on", "version.txt");
    },
    async assertDone(commit) {
      assert.equal(await git("diff", "--name-only", "HEAD", commit), "src/double.sh", "the change is not the task's");
      assert.equal(await git("show", `${commit}:src/double.sh`), "echo $(($1 * 2))", "the work was not done");
      assert.ok(fs.existsSync(passed), "the test never ran and passed");
    },
  };
}

function files(size, passed) {
  const project = [
    ["src/double.sh", "echo $(($1 + 2))\n"],
    ["test.sh", `[ "$(sh src/double.sh 21)" = 42 ] && : > ${quote([passed])}\n`],
    ["version.txt", "0"],
    [".gitignore", ".sandcastle/\n"],
    // Should the task ever need a review, the run fails rather than starting an agent of this machine.
    ["csa.toml", '[run]\ntool = "claude-code"\n\n[review]\ntool = "none"\n'],
  ];
  const filler = Array.from({ length: size - project.length }, (_, index) => [
    `lib/${Math.floor(index / 50)}/${index}.txt`,
    `${createHash("sha256").update(`${index}`).digest("hex")}\n`.repeat(60),
  ]);
  return [...project, ...filler];
}

/** Imported objects are packed, as a clone's are. Loose ones would start a `git gc` in the middle of a timing. */
export function commit(ref, entries, from) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const header = `commit ${ref}\ncommitter Bench <bench@example.com> 1700000000 +0000\n${data("Work")}${from ? `from ${from}\n` : ""}`;
  return header + entries.map(([name, text]) => `M 644 inline ${name}\n${data(text)}`).join("");
}

function laterCommits(count) {
  const header = "commit refs/heads/main\ncommitter Bench <bench@example.com> 1700000000 +0000\ndata 7\nMove on\n";
  return Array.from(
    { length: count },
    (_, index) => `${header}M 644 inline version.txt\ndata <<END\n${index}\nEND\n`,
  ).join("");
}
