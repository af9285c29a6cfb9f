import { expect } from "vitest";
import { MENDED } from "../support/project.ts";
import { SAMPLES } from "./samples.ts";
import { expectOutcome, inFolder, test } from "./support.ts";

const CHECK = "sh verify.sh";
const LFS = {
  tools: ["git-lfs"],
  lock: "git lfs install; git lfs track '*.bin'; echo old > data.bin; echo other > other.bin",
};

/** Makes the project a clone of what it was, which becomes `../origin`. */
function reclone(p, flags, variables = "") {
  return p.sh(`
    top=$PWD; cd ..; mv "$top" origin; git -C origin config uploadpack.allowFilter true
    ${variables} git clone -q ${flags} "file://$PWD/origin" "$top"`);
}

/** What a fresh checkout of HEAD would hold, from the repository's own LFS objects. */
const stored = (p, file) => p.sh(`git show HEAD:${file} | grep -q '^oid sha256'; git cat-file --filters HEAD:${file}`);

test("agents and checks see an LFS file's content, and a changed one lands with its own", async ({ user }) => {
  const p = await user(LFS);
  const author =
    'grep -x old data.bin && test -z "$(git status --porcelain)" && rm other.bin && git checkout other.bin && grep -x other other.bin && echo new > data.bin && git commit -qam New';
  expectOutcome(await p.attempt(author, "grep -x new data.bin", "--land"), "approve");
  expect([p.read("data.bin"), await stored(p, "data.bin"), await p.sh("git status --porcelain")]).toEqual([
    "new\n",
    "new",
    "",
  ]);
});

test("an LFS file that a hook rewrites lands with its content", async ({ user }) => {
  const p = await user({ ...LFS, hooks: { "pre-commit": "echo smaller > data.bin; git add data.bin" } });
  expectOutcome(await p.attempt("echo new > data.bin", "grep -x smaller data.bin", "--land"), "approve");
  expect([p.read("data.bin"), await stored(p, "data.bin")]).toEqual(["smaller\n", "smaller"]);
});

test("LFS content outlives `git lfs prune` until its session is cleaned", async ({ user }) => {
  const p = await user(LFS);
  await reclone(p, "");
  const { session } = await p.attempt("echo new > data.bin", "grep -x new data.bin");
  await p.sh("git lfs prune --recent; ! grep -rqx new .git/lfs/objects");
  expectOutcome(await p.json("land", session), "approve");
  expect([p.read("data.bin"), await stored(p, "data.bin")]).toEqual(["new\n", "new"]);

  const later = await p.attempt("echo newer > data.bin", "grep -x newer data.bin");
  await p.csa("session", "clean", "--days", "0");
  await p.sh("touch more; git add more; git commit -qm More; git lfs prune --recent");
  expectOutcome(await p.json("land", later.session), "approve");
  expect(await stored(p, "data.bin")).toBe("newer");
  await p.csa("session", "clean", "--days", "0");
  expect(await p.sh("find ../home/.local/state/csa-runner/lfs -type f")).toBe("");
});

test("LFS content that cannot be had stays a pointer, and stops nothing", async ({ user }) => {
  const p = await user(LFS);
  await reclone(p, "", "GIT_LFS_SKIP_SMUDGE=1");
  await p.sh("rm -rf ../origin/.git/lfs");
  const result = await p.attempt("grep '^oid' data.bin && mend", CHECK, "--land");
  expectOutcome(result, "approve");
  expect(result.changes.files).toEqual(["lib/double.sh"]);
});

const SUBMODULES = `
  add() { git -c protocol.file.allow=always submodule -q "$@"; }
  for name in inner outer; do git init -q ../$name; echo $name > ../$name/name; done
  (cd ../inner; git add -A; git commit -qm Inner)
  (cd ../outer; add add ../inner inner; git add -A; git commit -qm Outer)
  add add ../outer outer; add update --init --recursive`;

test("nested submodules are there, follow the caller's, and keep nothing of an earlier task", async ({ user }) => {
  const p = await user({ lock: SUBMODULES });
  const edited = await p.attempt("grep -x inner outer/inner/name && echo edited > outer/inner/name && mend", CHECK);
  expectOutcome(edited, "escalate unsaved_edit", "inner/name");
  await p.json("decide", edited.session, "reject", "--reason", "No");
  await p.sh(
    "cd outer/inner; echo newer > name; git commit -qam Newer; cd ..; git commit -qam Newer; cd ..; git commit -qam Newer",
  );
  const check = "grep -x newer outer/inner/name && git -C outer/inner diff --quiet HEAD";
  expectOutcome(await p.attempt(`${check} && mend`, `${CHECK} && ${check}`, "--land"), "approve");
  expect(await p.sh("git status --porcelain")).toBe("");
});

test("what setup installs in a submodule is kept", async ({ user }) => {
  const { npm } = SAMPLES;
  const p = await user({
    tools: npm.tools,
    config: { run: { setup: ["cd web && npm ci"] } },
    files: inFolder("web", { ...npm.files, ".gitignore": "node_modules\n" }),
    lock: `git rm -rq --cached web; cd web; npm install; git init -q; git add -A; git commit -qm Web; cd ..; git submodule -q add ./web web`,
  });
  for (const installs of [2, 0]) {
    expectOutcome(
      await p.attempt("mend", [CHECK, "cd web && node double.js && test -d node_modules/factor"]),
      "approve",
    );
    expect(p.installs()).toHaveLength(installs);
  }
});

const ELSEWHERE = { "docs/guide.txt": "old\n", "docs/other.txt": "other\n" };

test.for([
  ["partial", "--filter=blob:none", ":"],
  ["treeless", "--filter=tree:0", ":"],
  ["shallow", "--depth=1", ":"],
  ["sparse and partial", "--filter=blob:none --sparse", "git sparse-checkout set --sparse-index lib"],
])("in a %s clone the agent has every file, and its work lands", async ([, flags, after], { user }) => {
  const p = await user({ files: ELSEWHERE, lock: "echo eight >> notes.txt" });
  await reclone(p, flags);
  await p.sh(after);
  p.write(".git/hooks/pre-commit", "#!/bin/sh\n");
  const author =
    "grep -x other docs/other.txt && echo new > docs/guide.txt && mend && git commit -qam Both && git log --oneline";
  expectOutcome(await p.attempt(author, `${CHECK} && grep -x new docs/guide.txt`, "--land"), "approve");
  expect(await p.sh("git status --porcelain; git show --format= --name-only; git show HEAD:docs/guide.txt")).toBe(
    "docs/guide.txt\nlib/double.sh\nnew",
  );
});

test("uncommitted edits land outside a sparse checkout's folders too", async ({ user }) => {
  const p = await user({ files: ELSEWHERE });
  await p.sh("git sparse-checkout set lib; echo '# mine' >> lib/double.sh; mkdir ideas; echo mine > ideas/one.txt");
  const author = "grep mine ideas/one.txt && mend && echo new > docs/guide.txt && echo added > docs/added.txt";
  expectOutcome(await p.attempt(author, CHECK, "--land"), "approve");
  expect(["lib/double.sh", "docs/guide.txt", "docs/added.txt", "docs/other.txt"].map((file) => p.read(file))).toEqual([
    MENDED,
    "new\n",
    "added\n",
    undefined,
  ]);
});

test("uncommitted edits that delete a file outside a sparse checkout's folders are refused", async ({ user }) => {
  const p = await user({ files: ELSEWHERE });
  await p.sh("git sparse-checkout set lib; echo '# mine' >> lib/double.sh");
  const result = await p.attempt("mend; rm docs/guide.txt", CHECK, "--land");
  expectOutcome(result, "escalate land_conflict", "docs/guide.txt lies outside");
  expect(p.read("lib/double.sh")).toContain("# mine");
});

test.for([
  ["merge", "git commit -qa --no-edit"],
  ["rebase", "git add -A; GIT_EDITOR=true git rebase --continue"],
])("work dispatched during a %s leaves it alone, and lands once it is over", async ([operation, finish], { user }) => {
  const p = await user({});
  await p.sh(`
    git checkout -qb other; echo theirs > notes.txt; git commit -qam Theirs
    git checkout -q main; echo ours > notes.txt; git commit -qam Ours; ! git ${operation} other`);
  const state = () => p.sh("git status; git ls-files --stage; cat notes.txt");
  const before = await state();
  const { session, ...result } = await p.attempt("grep '^<<<<<<<' notes.txt && mend", CHECK, "--land");
  expectOutcome(result, "escalate land_conflict", `A ${operation} is in progress`);
  expect(await state()).toBe(before);
  await p.sh(`echo both > notes.txt; ${finish}`);
  expectOutcome(await p.json("land", session), "approve");
  expect(await p.sh("git status --porcelain; git show --format= --name-only main; cat notes.txt")).toBe(
    "lib/double.sh\nboth",
  );
});

test("with autocrlf, files are as the caller has them, also in a workspace from before it was set", async ({
  user,
}) => {
  const p = await user({ files: { ".gitattributes": "*.sh eol=lf\n" } });
  expectOutcome(await p.attempt("mend", CHECK), "approve");
  await p.sh("git config core.autocrlf true; rm notes.txt; git checkout -q notes.txt");
  const crlf = "test $(tr -cd '\\r' < notes.txt | wc -c) =";
  const result = await p.attempt(`${crlf} 7 && echo eight >> notes.txt`, `${crlf} 8`, "--land");
  expectOutcome(result, "approve");
  expect(result.changes).toMatchObject({ files: ["notes.txt"], added: 1, removed: 0 });
  expect(await p.sh(`git status --porcelain; ${crlf} 8; git show HEAD:notes.txt | tr -cd '\\r'`)).toBe("");
});
