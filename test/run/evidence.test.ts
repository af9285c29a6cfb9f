import { expect } from "vitest";
import { OPEN_TASK, TASK, test } from "../support/project.ts";

const ONCE = ["--attempts", "1"];

test.for([
  ["an edit", "echo x >> notes.txt"],
  ["a new file", "echo x > .hidden"],
  ["a deletion", "rm notes.txt"],
  ["a rename into scope", "git mv notes.txt lib/"],
  ["a change of mode", "chmod +x notes.txt"],
  ["a committed edit", "echo x >> notes.txt; git commit -qam x"],
  [
    "an edit that its own git is told to overlook",
    "git update-index --assume-unchanged notes.txt; echo x >> notes.txt",
  ],
  ["a file that its own git is told to ignore", "echo extra >> .git/info/exclude; touch extra"],
  ["an ignored file added by force", "mkdir out; touch out/x; git add -f out/x"],
])("%s out of scope is rejected", async ([, edit], { project }) => {
  const p = await project({ author: `${edit}; finish` });
  expect((await p.run(TASK, ...ONCE)).outcome).toBe("reject out_of_scope");
});

test("a read-only task may change nothing", async ({ project }) => {
  const p = await project();
  expect((await p.run(TASK, "--read-only", ...ONCE)).outcome).toBe("reject out_of_scope");
});

test("the retry's advice for an edit out of scope works", async ({ project }) => {
  const author = `if [ "$CSA_ATTEMPT" = 1 ]; then echo x >> notes.txt; git commit -qam x
    else $(grep -o 'git checkout [0-9a-f]* --' "$PROMPT") notes.txt; fi; finish`;
  const p = await project({ author });
  expect(await p.run()).toMatchObject({ outcome: "approve", attempts: 2, changes: { files: ["lib/double.sh"] } });
});

test("retries get the check's output, and stop when nothing changes", async ({ project }) => {
  const p = await project({ author: "echo 'echo 11' > lib/double.sh; say success" });
  expect(await p.run(TASK, "--attempts", "5")).toMatchObject({ outcome: "reject check_failed", attempts: 2 });
  expect(p.prompt("work", 2)).toContain("double 5 gave 11");
});

test.for([
  ['lib/double.sh contains "* 2"', true],
  ['lib/double.sh contains "* 3"', false],
  ["lib/old.sh does not exist", true],
  ["notes.txt does not exist", false],
  ["lib/link exists", false],
  ["out/ignored exists", false],
  ["$CSA_SESSION_DIR/artifacts/a.md exists", true],
  ['`test -f "$CSA_SESSION_DIR/artifacts/a.md"` passes', true],
  ["`sh -c 'exit 3'` exits 3", true],
  ["`true` exits 3", false],
  ["`echo oops > /dev/stderr` passes", true],
])("%s is measured as %s", async ([criterion, passed], { project }) => {
  const author = 'mkdir out; touch out/ignored "$CSA_SESSION_DIR/artifacts/a.md"; ln -s /etc/passwd lib/link; finish';
  const p = await project({ author, reviewer: "pass" });
  const { checks, decision } = await p.run(TASK, "--done-when", criterion, ...ONCE);
  expect(checks.map((check) => check.passed)).toEqual([true, passed]);
  expect(decision).toBe(passed ? "approve" : "reject");
});

test("a check that hangs fails, and leaves no process", async ({ project }) => {
  const p = await project({ author: "echo sleep $FOREVER > lib/double.sh; say success" });
  expect(await p.run(TASK, "--timeout", "3", ...ONCE)).toMatchObject({
    outcome: "reject check_failed",
    why: expect.stringContaining("ran out of time"),
  });
  expect(p.sleepers()).toEqual([]);
});

test("one check cannot mend the files for the next, but can build for it", async ({ project }) => {
  const p = await project({ author: "echo '#' >> lib/double.sh; say success" });
  const checks = [
    "`echo echo 10 > lib/double.sh; mkdir out; touch out/built`",
    "`sh verify.sh`",
    "`test -f out/built`",
  ];
  const result = await p.run("Double it", ...checks.flatMap((check) => ["--done-when", check]), ...ONCE);
  expect(result.checks.map(({ passed }) => passed)).toEqual([true, false, true]);
});

test("what the base or an earlier task left behind makes nothing pass", async ({ project }) => {
  const p = await project({ author: "test ! -e out && mkdir out && echo '#' >> lib/double.sh && say success" });
  const secondTimeLucky = "`test -f out/seen || { mkdir out; touch out/seen; false; }`";
  for (const task of ["First", "Second"])
    expect((await p.run(task, "--done-when", secondTimeLucky, ...ONCE)).outcome).toBe("reject check_failed");
});

test("nothing leads a check back to the caller's files", async ({ project }) => {
  const p = await project({ author: "finish" });
  await p.sh('ln -s "$PWD" ../alias');
  Object.assign(p.env, { LIBRARY: `/nowhere:${p.top}/alias/lib`, GIT_DIR: "/nowhere" });
  const checks = [
    '`grep -F "* 2" "${LIBRARY#*:}/double.sh"`',
    `\`cd "${p.root}" && sh verify.sh\``,
    "`git diff --quiet HEAD`",
  ];
  const result = await p.run("Double it", ...checks.flatMap((check) => ["--done-when", check]), ...ONCE);
  expect(result.checks.map(({ passed }) => passed)).toEqual([true, true, true]);
});

test("a gate that the change broke goes back to the agent", async ({ project }) => {
  const p = await project({ author: "touch lib/junk; finish", config: { run: { gate: ["test ! -e lib/junk"] } } });
  expect(await p.run()).toMatchObject({ outcome: "reject check_failed", attempts: 2 });
});

test("a gate that was failing already is escalated, unless DONE WHEN names it", async ({ project }) => {
  const p = await project({
    author: "echo '#' >> lib/double.sh; say success",
    config: { run: { gate: ["sh verify.sh"] } },
  });
  expect(await p.run("Tidy up")).toMatchObject({
    outcome: "escalate preexisting_failure",
    attempts: 1,
    why: expect.stringContaining("gave 7"),
  });
  expect(await p.run(TASK, ...ONCE)).toMatchObject({ outcome: "reject check_failed", checks: [{ passed: false }] });
});

test("any file name, binaries, links and modes arrive as they were made", async ({ project }) => {
  const author = String.raw`cd lib; printf '\0\377' > 'ü "q"*.bin'; echo x > "$(printf 'new\nline')"; echo x > ./-rf; ln -s double.sh link; chmod +x double.sh; cd ..; finish`;
  const p = await project({ author, reviewer: "pass" });
  const { changes, landed } = await p.run(TASK, "--land");
  expect({ landed, files: changes.files }).toEqual({
    landed: true,
    files: ["lib/-rf", "lib/double.sh", "lib/link", "lib/new\nline", 'lib/ü "q"*.bin'],
  });
  expect(await p.sh("test -x lib/double.sh; readlink lib/link; od -An -tx1 lib/*.bin; git status --porcelain")).toMatch(
    /^double.sh\n +00 +ff$/,
  );
});

test("a repository that the agent nested is named, and stays for a follow-up to unpack", async ({ project }) => {
  const author = `if told Flatten; then rm -rf lib/new/.git; else git init -q lib/new; echo x > lib/new/a; git -C lib/new add a; git -C lib/new commit -qm a; fi; finish`;
  const p = await project({ author });
  const { session, ...first } = await p.run();
  expect(first).toMatchObject({ outcome: "escalate unsaved_edit", why: expect.stringContaining("lib/new") });
  await p.csa("session", "clean", "--days", "0");
  expect(await p.run("Flatten it", "--session", session)).toMatchObject({
    outcome: "approve",
    changes: { files: ["lib/double.sh", "lib/new/a"] },
  });
});

test("a submodule's files are there, and an edit inside it is escalated", async ({ project }) => {
  const p = await project({ author: "grep -q one vendored/notes.txt && finish" });
  await p.sh(
    'git clone -q . ../vendored-source; git -c protocol.file.allow=always submodule -q add "$PWD/../vendored-source" vendored; git commit -qm Share',
  );
  expect((await p.run(TASK, "--done-when", "vendored/notes.txt exists")).outcome).toBe("approve");
  p.agent(
    "author",
    `git -C vendored config core.fsmonitor "touch '$CALLER/escaped'"; echo x >> vendored/notes.txt; finish`,
  );
  expect(await p.run(OPEN_TASK)).toMatchObject({
    outcome: "escalate unsaved_edit",
    why: expect.stringContaining("vendored/notes.txt"),
  });
  expect(await p.sh("git status --porcelain")).toBe("");
});

test.for([
  ["a linked worktree", "git worktree add -q -b side ../there"],
  ["a shallow clone", 'git commit -q --allow-empty -m More; git clone -q --depth 1 "file://$PWD" ../there'],
  [
    "a sparse clone",
    "mkdir far; touch far/file; git add far; git commit -qm Far; git clone -q --sparse . ../there; git -C ../there sparse-checkout add lib",
  ],
  ["a detached HEAD", "git clone -q . ../there; git -C ../there switch -q --detach"],
  [
    "a SHA-256 repository",
    "git init -q --object-format=sha256 ../there; cp -R lib verify.sh ../there; cd ../there; git add -A; git commit -qm Start",
  ],
])("the work lands in %s", async ([, arrange], { project }) => {
  const p = await project({ author: "git log --oneline && mend && git commit -qam Double && say success" });
  await p.sh(arrange);
  expect(await p.run(TASK, "--cd", "../there", "--land")).toMatchObject({ outcome: "approve", landed_as: "commit" });
  expect(await p.sh("cd ../there; sh verify.sh; git status --porcelain; git show --format=%s --name-only")).toBe(
    "Double\n\nlib/double.sh",
  );
});

test("a gate that cannot start is escalated before an agent is paid", async ({ project }) => {
  const p = await project({ config: { run: { gate: ["test -d lib", "no-such-linter --all"] } } });
  expect(await p.run()).toMatchObject({
    outcome: "escalate preexisting_failure",
    attempts: 0,
    why: expect.stringContaining("no-such-linter"),
  });
});

test.for(["$PWD/out", "$CSA_SESSION_DIR", "$CALLER/out"])(
  "a fix that leans on a file in %s fails its check",
  async (folder, { project, sandbox }) => {
    const p = await project({
      author: `mkdir out; echo 'echo 10' > "${folder}/fix"; echo "sh '${folder}/fix'" > lib/double.sh; say success`,
    });
    p.write("out/fix", "echo 10");
    expect(await p.run(TASK, ...ONCE)).toMatchObject({ outcome: "reject check_failed", confinement: sandbox });
  },
);

test("a new file in a tracked folder that is listed in copy is part of the change", async ({ project }) => {
  const p = await project({ author: "touch lib/new; finish", config: { run: { copy: ["lib"] } } });
  expect((await p.run()).changes.files).toEqual(["lib/double.sh", "lib/new"]);
});

test("a script that reads the session directory gets the real one", async ({ project }) => {
  const files = { "has-plan.sh": 'test -f "$CSA_SESSION_DIR/artifacts/plan"' };
  const p = await project({ author: 'touch "$CSA_SESSION_DIR/artifacts/plan"; finish', files });
  expect((await p.run(TASK, "--done-when", "`sh has-plan.sh`")).checks).toMatchObject([
    { passed: true },
    { passed: true, passed_on_base: null },
  ]);
});

test("a check can write the temp directory, the cache and a writable folder, wherever they were", async ({
  project,
}) => {
  const p = await project({
    config: { sandbox: { writable: ["~/.mine"] }, run: { gate: ["mkdir -p ~/.cache/x ~/.mine/x && rm $(mktemp)"] } },
  });
  await p.sh("mkdir out");
  p.env.TMPDIR = `${p.root}/out`;
  expect((await p.run()).outcome).toBe("approve");
});
