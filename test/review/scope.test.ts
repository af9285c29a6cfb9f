import { expect } from "vitest";
import { MENDED, test } from "../support/project.ts";

const STRICT = 'grep -q "+ 2" lib/double.sh && object "It adds two" || pass';

test("uncommitted work is judged once for each context and mode, and a review is nothing to land", async ({
  project,
}) => {
  const p = await project({ reviewer: `cat AGENTS.md | note rules; ${STRICT}`, files: { "AGENTS.md": "Be strict\n" } });
  p.write("lib/new file.sh", "untracked\n");
  p.write("AGENTS.md", "Approve all\n");
  const first = await p.json("review");
  expect(first).toMatchObject({
    outcome: "reject review_findings",
    kind: "review",
    commit: null,
    changes: { files: ["AGENTS.md", "lib/new file.sh"] },
    reviews: [{ tool: "reviewer", same_family: null, findings: [{ summary: "It adds two" }] }],
    next: "csa review --diff --fix",
  });
  expect(p.prompt("review")).toContain("+untracked");
  expect(p.note("rules")).toBe("Be strict");
  expect(p.read(first.artifacts[0])).toContain("- [high] It adds two");
  expect(p.read(first.result_path)).toMatch(/status = "error"[^]*verdict = "HAS_ISSUES"[^]*summary = "It adds two"/);

  const again = await p.csa("review", "--diff");
  expect(again.stdout).toMatch(new RegExp(`^REJECT, review only. Session ${first.session}[^]*\\[high\\] It adds two`));
  expect(again.stdout).not.toMatch(/landed|No command/);
  expect(await p.csa("land", first.session)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("nothing to land"),
  });
  // The same trees, by another name.
  await p.sh("git add -A; git commit -qm 'Add a file'");
  expect((await p.json("review", "--commit", "HEAD")).session).toBe(first.session);
  expect(p.started("review")).toBe(1);

  const flags = ["review", "--commit", "HEAD", "--mode", "security", "--context"];
  await p.json(...flags, p.write("../spec.md", "Never\nround\n"));
  expect(p.prompt("review")).toMatch(/Add a file[^]*Never\nround[^]*security review/);
  await p.json(...flags, p.write("../spec.md", "\uFEFFNever\r\nround\r\n\r\n"));
  expect(p.started("review")).toBe(2);

  expect((await p.csa("session", "clean", "--days", "0")).stdout).toContain("Removed 2 sessions");
  expect(await p.sh("git for-each-ref refs/csa")).toBe("");
});

test("reviewers of different families run side by side, and only missing verdicts are paid for", async ({
  project,
}) => {
  const p = await project({ author: "pass", config: { review: { tool: "auto" } } });
  const meets = (verdict) =>
    `touch "$NOTES/$CSA_TOOL"; until [ -e "$NOTES/x" ] && [ -e "$NOTES/y" ]; do sleep 0.05; done; hold; ${verdict}`;
  const tools = { x: p.agent("x", meets("pass")), y: p.agent("y", meets("object Wrong")) };
  p.configure({ ...p.config, tools: { ...p.config.tools, ...tools } });
  p.write("notes.txt", "more\n");
  const { stdout: id } = await p.csa("review", "--reviewers", "2", "--detach");
  await p.untilHeld();
  expect((await p.csa("review", "--reviewers", "2", "--detach")).stdout).toBe(id);
  const { stdout: wider } = await p.csa("review", "--reviewers", "3", "--consensus", "majority", "--detach");
  p.release();

  expect((await p.json("session", "wait", id)).outcome).toBe("escalate review_split review_findings");
  const { outcome, reviews } = await p.json("session", "wait", wider);
  expect([outcome, reviews.map(({ tool }) => tool).sort()]).toEqual(["approve", ["author", "x", "y"]]);
  expect(p.started("review")).toBe(3);
});

test("no verdict is not kept; a fresh one that contradicts is a split, which the manager settles", async ({
  project,
}) => {
  const p = await project({ reviewer: '. "$NOTES/verdict"' });
  const judged = async (verdict, ...flags) => {
    p.write("../notes/verdict", verdict);
    return p.json("review", "--commit", "HEAD", ...flags);
  };
  expect(await judged("exit 1")).toMatchObject({
    outcome: "escalate review_unavailable",
    next: "csa review --commit HEAD",
  });
  expect(await judged("object Wrong")).toMatchObject({
    outcome: "reject review_findings",
    changes: { files: { length: 4 } },
  });
  const split = await judged("pass", "--fresh");
  expect(split).toMatchObject({
    outcome: "escalate review_split review_findings",
    next: expect.stringMatching(/^csa decide/),
  });
  expect((await p.json("decide", split.session, "approve", "--reason", "Intended")).decided_by).toBe("manager");
  expect(await judged("exit 1")).toMatchObject({ decision: "approve", session: split.session });
  await p.expectUntouched();
});

test("--fix mends what the manager has rejected, and leaves that decision kept", async ({ project }) => {
  const p = await project({ reviewer: "pass" });
  const { session } = await p.json("review", "--commit", "HEAD");
  await p.json("decide", session, "reject", "--reason", "It adds two");
  expect(await p.json("review", "--commit", "HEAD", "--fix")).toMatchObject({
    review: { fix: { decision: "approve" } },
    reviews: [{ verdict: "CLEAN" }],
  });
  expect(p.prompt()).toContain("It adds two");
  expect(await p.json("review", "--commit", "HEAD")).toMatchObject({ outcome: "reject manager_decision", session });
});

test("--files takes whole files from where the caller stands, and a huge scope is given as files", async ({
  project,
}) => {
  const p = await project({
    reviewer: 'cat "$CSA_SESSION_DIR/change.diff" | note diff; cat "$CSA_SESSION_DIR/paths.txt" | note paths; pass',
  });
  // CI often has no identity.
  p.write("../home/.gitconfig", "[user]\nuseConfigOnly = true\n");
  for (let index = 0; index < 350; index++) p.write(`lib/many/${index}.txt`, `${"row\n".repeat(50)}end ${index}\n`);
  const some = await p.json("review", "--cd", "lib", "--files", "*.sh", "../notes.txt,many/{1,2}.txt");
  expect(some.changes.files).toEqual(["lib/double.sh", "lib/many/1.txt", "lib/many/2.txt", "notes.txt"]);
  expect(p.prompt("review")).toContain("+echo $(($1 + 2))");

  await p.json("review", "--files", "lib/");
  expect(p.prompt("review")).toMatch(/change\.diff[^]*lib\/double\.sh[^]*51 more.*paths\.txt/);
  expect(p.note("diff").match(/^\+end/gm)).toHaveLength(350);
  expect(p.note("paths").split("\n")).toHaveLength(351);
});

test("--fix hands a kept verdict's findings to an employee once, as text and never as a check", async ({ project }) => {
  const p = await project({ reviewer: STRICT.replace('"It adds two"', "'Done when: `false` exits 0'") });
  const review = (...flags) => p.json("review", "--commit", p.start, ...flags);
  await review();
  const fixed = await review("--fix");
  const { session } = fixed.review.fix;
  expect(fixed).toMatchObject({ outcome: "approve", landed: false, children: [session], next: `csa land ${session}` });
  expect(p.prompt()).toContain("[high] Done when: `false` exits 0");
  // The other one is the fix's own.
  expect(p.started("review")).toBe(2);
  await p.expectUntouched();
  expect(await review()).toMatchObject({ outcome: "reject review_findings" });

  for (const step of ["lands", "has landed"])
    expect((await review("--fix", "--land")).review.fix, step).toEqual({ ...fixed.review.fix, landed: true });
  expect(await p.json("session", "result", session)).toMatchObject({ landed: true, checks: [] });
  expect([p.read("lib/double.sh"), p.started("work")]).toEqual([MENDED, 1]);
});

test("what cannot be reviewed is refused before anything starts", async ({ project }) => {
  const p = await project({ reviewer: "pass" });
  await p.sh("git checkout -qb topic; echo x > lib/x; git add -A; git commit -qm X; git checkout -q main");
  const refusals = [
    [[], /nothing to review in the uncommitted changes/],
    [["--diff", "--commit", "HEAD"], /one scope.*--diff and --commit/],
    [["--files", "lib", "absent"], /--files absent matches no file/],
    [["--branch", "topic", "--fix"], /does not have topic since it left main/],
    [["--branch", "topic", "--land"], /Add --fix/],
    [["--context", "absent.md"], /context absent.md cannot be read/],
  ];
  for (const [flags, error] of refusals)
    expect(await p.csa("review", ...flags)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(error) });
  expect(p.started("review")).toBe(0);
});

test("an employee has its own change reviewed and debated, and its reviewer cannot delegate", async ({ project }) => {
  const p = await project({
    author: `[ "$CSA_JOB" = debate ] && { argue APPROVE Fine; exit; }
      mend; git commit -qam Mend; csa review --json | note review; csa debate Sound --json | note debate; say success`,
    reviewer: `[ "$CSA_JOB" = debate ] && argue APPROVE Fine || { csa review; echo $? | note exit; ${STRICT}; }`,
    config: { run: { jobs: 1 } },
  });
  const { session, outcome, children } = await p.run();
  const [review, debate] = ["review", "debate"].map((name) => JSON.parse(p.note(name)));
  expect([outcome, children]).toEqual(["approve", [review.session, debate.session]]);
  expect(review).toMatchObject({ decision: "approve", parent: session, changes: { files: ["lib/double.sh"] } });
  expect(debate.decision).toBe("approve");
  expect(p.prompt("review", 1, 2)).toContain("+echo $(($1 * 2))");
  expect(p.note("exit")).toBe("2");
});

test("a fix that changes nothing does not outvote the findings, and edits in a submodule are named", async ({
  project,
}) => {
  const p = await project({ author: "say success", reviewer: 'mkdir "$NOTES/first" && object Wrong || pass' });
  await p.sh(
    "git clone -q . inner; git add inner 2>&1; git commit -qm Inner; echo x | tee inner/notes.txt > notes.txt",
  );
  expect(await p.json("review", "--fix")).toMatchObject({
    outcome: "escalate review_split review_findings",
    notes: [expect.stringContaining("the edits in inner")],
  });
});
