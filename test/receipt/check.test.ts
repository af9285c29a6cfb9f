import { expect } from "vitest";
import { MENDED, TASK, test } from "../support/project.ts";
import { found, PASSES, payloadOf, trustOwnKey } from "./support.ts";

test("an edit is approved by any passing command, covers its commit, and can be withdrawn", async ({ project }) => {
  const p = await project({ hooks: { "commit-msg": 'grep -Eq "^(Trust|fix:)" "$1"' } });
  await trustOwnKey(p);
  expect(await p.csa("check")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("nothing to check") });
  await p.sh("echo eight >> notes.txt; git add notes.txt; seq 99 > large");
  const state = await p.sh("git status --porcelain");
  const only = ["check", "--file", "notes.txt"];

  expect(await p.json(...only)).toMatchObject({
    outcome: "escalate review_unavailable",
    why: expect.stringContaining("no command checked it"),
  });
  expect(await p.json(...only, ...PASSES)).toMatchObject({
    outcome: "reject check_failed",
    next: "csa check --file notes.txt --done-when '`sh verify.sh` passes'",
  });
  expect(await p.json(...only, "--scope", "lib/")).toMatchObject({ outcome: "reject out_of_scope" });
  expect((await p.csa(...only, "--done-when", "result.toml status is success")).stderr).toContain("a check has none");
  expect(await p.sh("git for-each-ref refs/notes")).toBe("");
  const approved = await p.json(...only, "--done-when", "`test ! -e large` passes");
  expect(approved).toMatchObject({
    outcome: "approve",
    kind: "check",
    attempts: 0,
    hooks: "passed",
    changes: { files: ["notes.txt"] },
  });
  expect([await p.sh("git status --porcelain"), p.started()]).toEqual([state, 0]);

  await p.sh("git commit -qm 'fix: notes'");
  expect(await found(p, "base..")).toBe("exact");
  await p.json("decide", approved.session, "reject", "--reason", "A mistake");
  expect(await found(p, "base..")).toBe("withdrawn");
  const again = ["check", "--commit", "HEAD", "--done-when", "`true` passes"];
  expect(await p.json(...again)).toMatchObject({
    outcome: "escalate manager_decision",
    why: expect.stringContaining(`session ${approved.session}: "A mistake"`),
    next: expect.stringContaining("csa decide"),
  });
  await p.json("decide", approved.session, "approve", "--reason", "No mistake");
  expect(await found(p, "base..")).toBe("override");
  await p.json(...again);
  expect(await found(p, "base..")).toBe("exact");
});

test("a large edit goes to a reviewer, whose objection is not escaped by asking again", async ({ project }) => {
  const p = await project({ reviewer: "if [ -e lib/bad ]; then object 'It is bad'; else pass; fi" });
  await p.sh("touch lib/bad");
  p.write("lib/double.sh", MENDED);
  expect((await p.json("check", ...PASSES, "--review")).outcome).toBe("reject review_findings");
  expect((await p.json("check", ...PASSES)).outcome).toBe("reject review_findings");
  expect(p.started("review")).toBe(1);
  await p.sh("rm lib/bad; seq 99 > lib/table");
  // A bare review is signed too, for the files that it saw.
  const { predicate } = JSON.parse(payloadOf(p.read((await p.json("review", "--diff")).receipt_path)));
  expect(predicate).toMatchObject({
    kind: "review",
    result_tree: await p.sh("git add -A; git write-tree"),
    change: { files: 2 },
    reviews: [{ verdict: "CLEAN" }],
  });
  expect((await p.csa("check", ...PASSES)).stdout).toMatch(
    /^APPROVE, .*receipt[^]*CLEAN by reviewer[^]*Next: git add -A/,
  );
});

test("a verdict that blocked a run blocks a check of its change, until a reviewer clears it", async ({ project }) => {
  const p = await project({
    author: "mend; finish",
    reviewer: `if [ -e "$NOTES/mild" ]; then pass; else object 'It is bad'; fi`,
  });
  const run = await p.run(TASK, "--review", "--attempts", "1");
  expect(run.outcome).toBe("reject review_findings");
  const check = (commit) => p.json("check", "--commit", commit, ...PASSES);
  p.write("../notes/mild", "");
  const blocked = await check(run.commit);
  expect(blocked).toMatchObject({ outcome: "reject review_findings", notes: [expect.stringContaining(run.session)] });
  expect([p.started("review"), await p.sh("git for-each-ref refs/notes")]).toEqual([1, ""]);

  // On another base the findings may no longer hold, and an override is no clean verdict.
  await p.sh(`touch newer; git add newer; git commit -qm Newer; git cherry-pick ${run.commit}`);
  expect(await check("HEAD")).toMatchObject({ outcome: "approve", reviews: [{ verdict: "CLEAN" }] });
  await p.json("decide", blocked.session, "approve", "--reason", "The reviewer is wrong");
  expect(await check(run.commit)).toMatchObject({ outcome: "approve", reviews: [{ verdict: "CLEAN" }] });
  expect(p.started("review")).toBe(3);
});

test("findings on an attempt that was mended since go with its change, and a later review withdraws a check", async ({
  project,
}) => {
  const p = await project({
    author: `finish; case $CSA_ATTEMPT in 2) ask 'Must I?' ;; 3) echo '# Mended' >> lib/double.sh ;; esac`,
    reviewer: `if grep -q Mended lib/double.sh || [ -e "$NOTES/mild" ]; then pass; else object 'It is bad'; fi`,
  });
  await p.json("run", "Yes", "--session", (await p.run(TASK, "--review")).session);
  await trustOwnKey(p);
  p.write("lib/double.sh", MENDED);
  await p.sh("git commit -qam 'The first attempt'; touch ../notes/mild");
  const checked = await p.json("check", "--commit", "HEAD", ...PASSES);
  expect(checked).toMatchObject({ outcome: "approve", review_triggers: ["the last review had blocking findings"] });

  await p.sh("rm ../notes/mild");
  expect((await p.json("review", checked.session, "--fresh")).decision).not.toBe("approve");
  expect(await found(p, "base..")).toBe("withdrawn");
  expect((await p.json("session", "result", checked.session)).decision).not.toBe("approve");
});

test("a commit that a review blocked is not covered by a check of it, or of a range around it", async ({ project }) => {
  const p = await project({ reviewer: "object 'It is bad'" });
  await trustOwnKey(p, '[run]\ngate = ["true"]');
  await p.sh("touch a; git add a; git commit -qm A; touch b; git add b; git commit -qm B");
  await p.json("review", "--commit", "HEAD~");
  expect((await p.json("check", "--commit", "HEAD~")).outcome).toBe("reject review_findings");
  expect((await p.json("check", "--range", "base..HEAD")).notes.join()).toContain("review_findings");
  expect(await found(p, "base..")).toBe("changed exact");
});

test("a hook that reformats leaves the files alone, and a commit made without it is not approved", async ({
  project,
}) => {
  const p = await project({ hooks: { "pre-commit": "sed -i 's/ *$//' notes.txt && git add notes.txt" } });
  await trustOwnKey(p, '[run]\ngate = ["true"]');
  p.write("notes.txt", "untidy  \n");
  expect(await p.json("check")).toMatchObject({
    outcome: "approve",
    notes: [expect.stringContaining("hooks rewrite notes.txt")],
  });
  expect(p.read("notes.txt")).toBe("untidy  \n");
  await p.sh("git commit -qam Untidy --no-verify");
  expect(await found(p, "base..")).toBe("changed");
  expect((await p.json("check", "--commit", "HEAD")).outcome).toBe("reject hook_failed");
  await p.sh("git commit -q --amend --no-edit");
  expect(await found(p, "base..")).toBe("exact");
});

test("a range is judged as a whole, and a commit in it is covered only if it passes alone", async ({ project }) => {
  const p = await project({ reviewer: "pass" });
  await trustOwnKey(p, '[run]\ngate = ["test ! -e lib/leak"]');
  p.write("../mended", MENDED);
  await p.sh(`c() { git add -A; git commit -qm "$1"; }
    seq 99 > lib/table; c Table; touch lib/leak; c Leak; rm lib/leak; c Hide; cp ../mended lib/double.sh; c Mend`);
  const checked = await p.json("check", "--range", "base..HEAD", ...PASSES);
  expect(checked).toMatchObject({ outcome: "approve", next: "csa push", children: { length: 4 } });
  expect(checked.notes.join()).toContain(
    `1 commit did not pass alone: ${await p.sh("git rev-parse --short=10 HEAD~2")} (check_failed`,
  );
  expect(p.started("review")).toBe(1);
  expect(await found(p, "base..")).toBe("exact changed exact exact");
  await p.sh("git branch each; git reset -q --soft base; git commit -qm Squash");
  expect(await found(p, "base..", { exact: true })).toBe("exact");
  await p.json("decide", checked.session, "reject", "--reason", "Not yet");
  expect(await found(p, "base..each")).toBe("withdrawn no_receipt withdrawn withdrawn");
  expect((await p.json("check", "--commit", "each")).outcome).toBe("escalate manager_decision");
});

test("a root commit can be checked, and a gate that was failing already is told apart", async ({ project }) => {
  const p = await project({ reviewer: "pass" });
  expect(await p.json("check", "--commit", "HEAD")).toMatchObject({
    outcome: "approve",
    commit: expect.any(String),
    changes: { files: { length: 4 } },
  });
  p.configure({ ...p.config, run: { gate: ["sh verify.sh"] } });
  await p.sh("echo eight >> notes.txt");
  expect((await p.json("check")).outcome).toBe("escalate preexisting_failure");
});

test("a merge's conflict is checked once it is resolved, before or after the commit", async ({ project }) => {
  const p = await project();
  await trustOwnKey(p, '[run]\ngate = ["true"]');
  await p.sh(`git switch -qc side; echo a > notes.txt; git commit -qam A
    git switch -q main; echo b > notes.txt; git commit -qam B; ! git merge side`);
  expect(await p.csa("check")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("conflict in notes.txt") });
  await p.sh("echo c > notes.txt; git add notes.txt");
  await p.json("check");
  await p.sh("git commit -qm Merge");
  expect(await found(p, "base..")).toMatch(/ exact$/);
  await p.sh("echo d > notes.txt; git commit -qa --amend --no-edit");
  await p.json("check", "--commit", "HEAD");
  expect(await found(p, "base..")).toMatch(/ exact$/);
});

test("findings on a range are not escaped by checking its commits one by one", async ({ project }) => {
  const p = await project({ reviewer: "object 'It is bad'" });
  await trustOwnKey(p);
  await p.sh("for name in a b; do touch $name; git add $name; git commit -qm $name; done");
  const passes = ["--done-when", "`true` passes"];
  const { session } = await p.json("check", "--range", "base..", ...passes);
  await p.json("review", session);
  expect((await p.json("check", "--commit", "HEAD", ...passes)).outcome).toBe("reject review_findings");
  expect(await found(p, "base..")).toBe("withdrawn withdrawn");
});
