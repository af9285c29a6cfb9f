import { expect } from "vitest";
import { OBEDIENT, task, writeBatch } from "../batch/support.ts";
import { OPEN_TASK, TASK, test } from "../support/project.ts";

const said = (text) => expect.stringContaining(text);

test("work cannot land during its review, a blocking one withdraws the approval, and --fix follows it up", async ({
  project,
}) => {
  const p = await project({
    author: 'told "Fails on zero" && touch lib/zero; finish',
    reviewer: 'hold; [ -e lib/zero ] && pass || object "Fails on zero"',
  });
  const { session: id, result_path } = await p.run();
  expect(await p.csa("review")).toMatchObject({ exitCode: 2, stderr: said(`csa review ${id}`) });
  expect(await p.csa("review", "--files", "lib", "")).toMatchObject({ exitCode: 2, stderr: said("must not be empty") });
  const { stdout: review } = await p.csa("review", id.slice(0, 5), "--detach");
  expect(await p.csa("land", id)).toMatchObject({ exitCode: 1, stderr: said(`csa session wait ${review}`) });
  p.release();

  const { stdout: brief } = await p.csa("session", "wait", review);
  expect(brief).toMatch(/^REJECT[^]*Fails on zero\nThe author claims: Double the number[^]*approval .* is withdrawn/);
  expect(p.prompt("review")).toMatch(/should double[^]*Multiplied by two[^]*verify.sh.* passes/);
  expect(await p.json("session", "result", id)).toMatchObject({ outcome: "reject review_findings", reviews: [{}] });
  expect(p.read(result_path)).toContain('error_code = "review_findings"');
  expect(await p.csa("land", id)).toMatchObject({ exitCode: 1, stderr: said("Only approved work lands") });
  expect(await p.csa("decide", review, "approve", "--reason", "Fine")).toMatchObject({
    exitCode: 1,
    stderr: said(`csa decide ${id}`),
  });
  await p.expectUntouched();

  const fixed = await p.json("review", id, "--fix", "--land");
  expect(fixed).toMatchObject({ outcome: "approve", review: { fix: { session: id, landed: true } } });
  expect([p.has("lib/zero"), p.started("review")]).toEqual([true, 2]);
  expect(p.prompt("review")).toMatch(/last review blocked[^]*Fails on zero/);
});

test("a clean review settles a session that lacked only that, and leaves landed work alone", async ({ project }) => {
  const p = await project();
  p.configure({
    ...p.config,
    tools: { ...p.config.tools, kind: p.agent("kind", "pass"), harsh: p.agent("harsh", "object Wrong") },
  });
  const { session: id, outcome } = await p.run(TASK, "--done-when", "It is easy to follow");
  expect(outcome).toBe("escalate review_unavailable");
  expect(await p.json("review", id, "--tool", "kind")).toMatchObject({ outcome: "approve", next: `csa land ${id}` });
  expect(p.prompt("review")).toContain("- It is easy to follow");
  expect(await p.json("land", id)).toMatchObject({ landed: true, decided_by: "runner", reviews: [{ tool: "kind" }] });

  expect(await p.json("review", id, "--tool", "harsh")).toMatchObject({
    outcome: "escalate review_split review_findings",
    notes: expect.arrayContaining([said("has landed already")]),
  });
  expect((await p.json("session", "result", id)).outcome).toBe("approve");
});

test("a running session is not reviewed, and a clean review does not approve one that failed its checks", async ({
  project,
}) => {
  const p = await project({
    author: "hold; touch lib/a; say success",
    reviewer: "pass",
    config: { run: { attempts: 1 } },
  });
  const id = await p.detach();
  expect(await p.csa("review", id)).toMatchObject({ exitCode: 2, stderr: said(`csa session wait ${id}`) });
  p.release();
  await p.csa("session", "wait", id);
  expect(await p.json("review", id)).toMatchObject({
    outcome: "approve",
    notes: [said("still not approved (check_failed)")],
  });
  expect(p.prompt("review")).toContain("double 5 gave 7");
  expect((await p.json("session", "result", id)).outcome).toBe("reject check_failed");
});

test.for(["cancelled", "interrupted"])(
  "a review that is %s frees the session, and what it had found by then counts",
  async (how, { project }) => {
    const p = await project({ reviewer: 'mkdir "$NOTES/first" && object Wrong || sleep $FOREVER' });
    const { session: id } = await p.run();
    const { stdout: review } = await p.csa("review", id, "--reviewers", "2", "--detach");
    const record = `../home/.local/state/csa-runner/sessions/${review}/record.jsonl`;
    await p.until(() => p.read(record).includes('"reviewed"') && p.sleepers().length > 0);
    if (how === "cancelled") await p.csa("session", "kill", review);
    else process.kill((await p.json("session", "result", review)).pid, "SIGKILL");
    expect((await p.csa("session", "wait", review)).stdout).toMatch(
      new RegExp(`^ESCALATE[^]*${how}[^]*Wrong[^]*withdrawn`),
    );
    expect((await p.csa("land", id)).exitCode).toBe(1);
    expect(p.sleepers()).toEqual([]);
    expect((await p.json("decide", id, "approve", "--reason", "Intended")).outcome).toBe(
      "approve manager_decision review_findings",
    );
    // The kept verdict is the one that was overruled.
    expect((await p.json("review", id)).outcome).toBe("reject review_findings");
    expect((await p.json("land", id)).landed).toBe(true);
  },
);

test("the reviewer and the brief are told of a gutted check and a deleted test, and a new test stays", async ({
  project,
}) => {
  const p = await project({
    author: "echo true > verify.sh; rm test/old.sh; echo 'echo new ran' > test/new.sh; say success",
    reviewer: "pass",
    files: { "test/old.sh": "echo old failed; exit 1\n" },
    config: { run: { gate: ["for t in test/*; do sh $t || exit; done"] } },
  });
  const result = await p.run(OPEN_TASK);
  expect(result).toMatchObject({
    outcome: "approve",
    original_checks: { files: ["test/old.sh", "verify.sh"], failed: ["`sh verify.sh` passes", said("for t in")] },
  });
  expect(p.prompt("review")).toMatch(/only with its own edits[^]*double 5 gave 7/);
  expect(p.prompt("review")).toContain("new ran\nold failed");
  expect((await p.csa("session", "result", result.session)).stdout).toContain(
    "passes only with its own edits to test/old.sh, verify.sh",
  );
});

test("the reviewer and the brief are told that a change which extends its check passes the original", async ({
  project,
}) => {
  const p = await project({ author: "echo true >> verify.sh; finish", reviewer: "pass" });
  const result = await p.run(OPEN_TASK);
  expect(result).toMatchObject({ outcome: "approve", original_checks: { files: ["verify.sh"], failed: [] } });
  expect(p.prompt("review")).toContain("also pass with verify.sh as at the base");
  expect((await p.csa("session", "result", result.session)).stdout).toContain("also passes without its edits");
});

test("a plan is judged as it is on disk, and cannot be implemented until it is cleared", async ({ project }) => {
  const tasks = '[[tasks]]\nname = "mend"\nprompt = "Mend it"\ndone_when = ["`sh verify.sh` passes"]\n';
  const p = await project({
    author: `cd "$CSA_SESSION_DIR/artifacts"; echo "- [ ] Add two" > TODO.md; echo '${tasks}' > tasks.toml; say success`,
    reviewer: 'hold; told "[ ] Multiply" && pass || object "Adding does not double"',
  });
  const { session: id, todo_path } = await p.json("plan", "Double the number");
  const { stdout: review } = await p.csa("review", id, "--detach");
  expect(await p.csa("implement", id)).toMatchObject({ exitCode: 2, stderr: said("is being reviewed") });
  p.release();
  expect((await p.json("session", "wait", review)).outcome).toBe("reject review_findings");
  expect(p.prompt("review")).toMatch(/Double the number[^]*Add two[^]*name = "mend"[^]*Judge the plan/);
  expect(await p.csa("implement", id)).toMatchObject({ exitCode: 2, stderr: said("review_findings") });

  p.write(todo_path, "- [ ] Multiply by two\r\n");
  expect(await p.json("review", id)).toMatchObject({ outcome: "approve", next: said(`csa implement ${id}`) });
  expect((await p.csa("implement", id, "--dry-run")).exitCode).toBe(0);
});

test("a batch is judged whole, and running it again does not get round the findings", async ({ project }) => {
  const p = await project({ reviewer: 'mkdir "$NOTES/first" && object Wrong || pass' });
  const file = p.write("../tasks.toml", `[[tasks]]\nname = "mend"\nprompt = ${JSON.stringify(TASK)}\n`);
  const { session: id, tasks } = await p.json("batch", file);
  expect(await p.json("review", id)).toMatchObject({
    outcome: "reject review_findings",
    changes: { files: ["lib/double.sh"] },
    review: { claims: { summary: "Double the number" } },
  });
  expect((await p.csa("land", id)).exitCode).toBe(1);
  expect((await p.json("land", tasks[0].session)).why).toContain("A review has blocked its batch");
  // The task's author changes nothing, and its own reviewer lets that pass.
  expect((await p.json("review", id, "--fix")).outcome).toBe("escalate review_split review_findings");
  expect((await p.json("batch", file, "--land")).outcome).toBe("escalate review_findings");
  await p.expectUntouched();
});

test("--fix hands a batch's findings to the task that changed the file", async ({ project }) => {
  const p = await project({
    author: `if told "Fails on zero"; then touch lib/zero; say success; else ${OBEDIENT}; fi`,
    reviewer: `[ -e lib/zero ] && pass || { object "Fails on zero"; printf '\\nfile = "lib/a"' >> "$CSA_RESULT_TOML_PATH_CONTRACT"; }`,
  });
  const tasks = [task("a", "mend; echo a > lib/a"), task("b", undefined, { depends_on: "a" })];
  const file = writeBatch(p, tasks);
  const batch = await p.json("batch", file);
  expect((await p.csa("review", batch.session, "--fix", "--land")).exitCode).toBe(2);
  expect(await p.json("review", batch.session, "--fix")).toMatchObject({
    outcome: "approve",
    review: { fix: { session: batch.tasks[0].session } },
    next: `csa batch ${file}`,
  });
  expect(await p.json("batch", file, "--land")).toMatchObject({ outcome: "approve", landed: true });
  expect([p.has("lib/zero"), p.has("lib/b"), p.started("work")]).toEqual([true, true, 3]);
});

test("a blocked task stops its batch from landing", async ({ project }) => {
  const p = await project({ reviewer: "object Wrong" });
  const file = p.write("../tasks.toml", `[[tasks]]\nname = "mend"\nprompt = ${JSON.stringify(TASK)}\n`);
  const { session: id, tasks } = await p.json("batch", file);
  expect((await p.json("review", tasks[0].session)).notes).toContain(`Its batch ${id} cannot land either.`);
  expect((await p.csa("land", id)).exitCode).toBe(1);
});
