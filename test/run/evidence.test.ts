import toml from "@iarna/toml";
import { expect } from "vitest";
import { OPEN_TASK, TASK, test } from "../support/project.ts";

const ONCE = ["--attempts", "1"];

test("every kind of edit out of scope is rejected by name", async ({ project }) => {
  const edits = {
    ".hidden": "echo x > .hidden",
    deleted: "rm deleted",
    edited: "echo x >> edited",
    excluded: "echo excluded >> .git/info/exclude; touch excluded",
    executable: "chmod +x executable",
    moved: "git mv moved lib/",
    "out/forced": "mkdir out; touch out/forced; git add -f out/forced",
    overlooked: "git update-index --assume-unchanged overlooked; echo x >> overlooked",
  };
  const tracked = ["deleted", "edited", "executable", "moved", "overlooked"];
  const p = await project({
    author: `${Object.values(edits).join("\n")}; finish`,
    files: Object.fromEntries(tracked.map((name) => [name, `${name}\n`])),
  });
  expect(await p.run(TASK, ...ONCE)).toMatchObject({
    outcome: "reject out_of_scope",
    why: `The scope does not allow changing ${Object.keys(edits).join(", ")}.`,
  });
});

test("a read-only task may change nothing", async ({ project }) => {
  const p = await project();
  expect((await p.run("Look around", "--read-only", ...ONCE)).outcome).toBe("reject out_of_scope");
});

test("a committed edit out of scope is sent back, with advice that works", async ({ project }) => {
  const author = `if [ "$CSA_ATTEMPT" = 1 ]; then echo x >> notes.txt; git commit -qam x
    else $(grep -o 'git checkout [0-9a-f]* --' "$PROMPT") notes.txt; fi; finish`;
  const p = await project({ author });
  expect(await p.run()).toMatchObject({ outcome: "approve", attempts: 2, changes: { files: ["lib/double.sh"] } });
  expect(p.prompt("work", 2)).toContain("does not allow changing notes.txt");
});

test("retries get the check's output, and stop when nothing changes", async ({ project }) => {
  const p = await project({ author: "echo 'echo 11' > lib/double.sh; say success" });
  const result = await p.run(TASK, "--attempts", "5");
  expect(result).toMatchObject({ outcome: "reject check_failed", attempts: 2 });
  expect(toml.parse(p.read(result.result_path)).result).toMatchObject({ status: "error", error_code: "check_failed" });
  expect(p.prompt("work", 2)).toContain("double 5 gave 11");
});

/** Runs a task with these criteria beside its own, and returns them with how each fared. */
async function measure(project, criteria) {
  const p = await project({
    author: 'mkdir out; touch out/ignored "$CSA_SESSION_DIR/artifacts/a.md"; ln -s /etc/passwd lib/link; finish',
    files: { "has-plan.sh": 'test -f "$CSA_SESSION_DIR/artifacts/a.md"' },
  });
  const result = await p.run(TASK, ...criteria.flatMap((criterion) => ["--done-when", criterion]), ...ONCE);
  return { ...result, measured: result.checks.map(({ text, passed }) => [text, passed]) };
}

test("criteria of every kind that hold are measured so", async ({ project }) => {
  const criteria = [
    'lib/double.sh contains "* 2"',
    "lib/old.sh does not exist",
    "$CSA_SESSION_DIR/artifacts/a.md exists",
    '`test -f "$CSA_SESSION_DIR/artifacts/a.md"` passes',
    "`sh -c 'exit 3'` exits 3",
    "`echo oops > /dev/stderr` passes",
    "`sh has-plan.sh` passes",
  ];
  const { outcome, measured, checks } = await measure(project, criteria);
  expect(measured).toEqual([["`sh verify.sh` passes", true], ...criteria.map((text) => [text, true])]);
  expect(outcome).toBe("approve");
  // A script that reads the session directory gets the real one, which says nothing about the base.
  expect(checks.at(-1).passed_on_base).toBeNull();
});

test("criteria of every kind that do not hold are each a reason to reject", async ({ project }) => {
  const criteria = [
    'lib/double.sh contains "* 3"',
    "notes.txt does not exist",
    "lib/link exists",
    "out/ignored exists",
    "`true` exits 3",
    "result.toml contains [result], [timing]",
  ];
  const { outcome, measured, reasons } = await measure(project, criteria);
  expect(measured).toEqual([["`sh verify.sh` passes", true], ...criteria.map((text) => [text, false])]);
  expect(outcome).toBe("reject check_failed");
  expect(reasons).toMatchObject(criteria.map((text) => ({ message: expect.stringContaining(text) })));
  expect(reasons.at(-1).message).toContain("no [timing]");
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

test("nothing leads a check back to the caller's files, and it can write the temp directory, the cache and a writable folder", async ({
  project,
}) => {
  const p = await project({ config: { sandbox: { writable: ["~/.mine"] } } });
  await p.sh('ln -s "$PWD" ../alias; mkdir out');
  Object.assign(p.env, { LIBRARY: `/nowhere:${p.top}/alias/lib`, GIT_DIR: "/nowhere", TMPDIR: `${p.root}/out` });
  const checks = [
    '`grep -F "* 2" "${LIBRARY#*:}/double.sh"`',
    `\`cd "${p.root}" && sh verify.sh\``,
    "`git diff --quiet HEAD`",
    "`mkdir -p ~/.cache/x ~/.mine/x && rm $(mktemp)`",
  ];
  const result = await p.run("Double it", ...checks.flatMap((check) => ["--done-when", check]), ...ONCE);
  expect(result).toMatchObject({ outcome: "approve", checks: checks.map(() => ({ passed: true })) });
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

test("any file name, binaries, links and modes land as they were made, without setup's link or a reviewer's experiment", async ({
  project,
}) => {
  const author = String.raw`cd lib; printf '\0\377' > 'ü "q"*.bin'; echo x > "$(printf 'new\nline')"; echo x > ./-rf; ln -s double.sh link; chmod +x double.sh; cd ..; finish`;
  const p = await project({
    author,
    reviewer: "echo broken > lib/double.sh; git commit -qam Try; pass",
    config: { run: { setup: ["ln -sfn lib node_modules"] } },
  });
  const { changes, landed } = await p.run(TASK, "--review", "--land");
  expect({ landed, files: changes.files }).toEqual({
    landed: true,
    files: ["lib/-rf", "lib/double.sh", "lib/link", "lib/new\nline", 'lib/ü "q"*.bin'],
  });
  expect(await p.sh("test -x lib/double.sh; readlink lib/link; od -An -tx1 lib/*.bin; git status --porcelain")).toMatch(
    /^double.sh\n +00 +ff$/,
  );
  expect(await p.sh("sh verify.sh; git ls-files node_modules")).toBe("");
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
  [
    "a linked worktree of a SHA-256 repository",
    "git init -q --object-format=sha256 ../long; cp -R lib verify.sh ../long; cd ../long; git add -A; git commit -qm Start; git worktree add -q -b side ../there",
  ],
  [
    "a shallow, sparse clone on a detached HEAD",
    `mkdir far; touch far/file; git add far; git commit -qm Far; git clone -q --depth 1 --sparse "file://$PWD" ../there
      cd ../there; git sparse-checkout add lib; git switch -q --detach`,
  ],
])("the work lands in %s", async ([, arrange], { project }) => {
  const p = await project({ author: "git log --oneline && mend && git commit -qam Double && say success" });
  await p.sh(arrange);
  expect(await p.run(TASK, "--cd", "../there", "--land")).toMatchObject({ outcome: "approve", landed_as: "commit" });
  expect(await p.sh("cd ../there; sh verify.sh; git status --porcelain; git show --format=%s --name-only")).toBe(
    "Double\n\nlib/double.sh",
  );
});

test("the agent starts from the caller's HEAD, whatever the remote's default branch is", async ({ project }) => {
  const p = await project({ author: "test -f newer && git rev-parse origin/main | note remote && say success" });
  await p.sh(
    "git clone -q . ../clone; cd ../clone; git switch -qc feature; touch newer; git add newer; git commit -qm Newer",
  );
  expect((await p.run("Look around", "--read-only", "--cd", "../clone")).outcome).toBe("approve");
  expect(p.note("remote")).toBe(p.start);
});

test("a gate that cannot start is escalated before an agent is paid", async ({ project }) => {
  const p = await project({ config: { run: { gate: ["test -d lib", "no-such-linter --all"] } } });
  expect(await p.run()).toMatchObject({
    outcome: "escalate preexisting_failure",
    attempts: 0,
    why: expect.stringContaining("no-such-linter"),
  });
});

test("a fix that leans on a file that will not land fails its check", async ({ project, sandbox }) => {
  const folders = { caller: "$CALLER/out", session: "$CSA_SESSION_DIR", workspace: "$PWD/out" };
  const leans = Object.entries(folders).map(
    ([name, folder]) => `echo true > "${folder}/fix"; echo "sh '${folder}/fix'" > lib/${name}.sh`,
  );
  const scripts = Object.keys(folders).map((name) => `lib/${name}.sh`);
  const p = await project({ author: `mkdir out; ${leans.join("\n")}; say success` });
  p.write("out/fix", "true");
  expect(
    await p.run("Mend them", ...scripts.flatMap((file) => ["--done-when", `\`sh ${file}\``]), ...ONCE),
  ).toMatchObject({
    outcome: "reject check_failed",
    confinement: sandbox,
    changes: { files: scripts },
    checks: scripts.map((file) => ({ text: expect.stringContaining(file), passed: false })),
  });
});
