import { expect } from "vitest";
import { found, trustOwnKey } from "../receipt/support.ts";
import { test } from "../support/project.ts";
import { decisions, OBEDIENT, task, writeBatch } from "./support.ts";

const history = async (p) => (await p.sh(`git log --reverse --format=%s ${p.start}..`)).split("\n").filter(Boolean);
/** A gate that notes each tree that it is run on. */
const NOTING = 'git rev-parse "HEAD^{tree}" >> "$HOME/../notes/gated"';

test("tasks start from their dependencies' work, and land as one commit each, all of whose trees have passed", async ({
  project,
}) => {
  const p = await project({ author: OBEDIENT, config: { run: { gate: [NOTING] } } });
  const file = writeBatch(p, [
    task("d", "cat lib/b lib/c > lib/d", { depends_on: ["b", "c"] }),
    task("a"),
    task("b", "cat lib/a > lib/b", { depends_on: ["a"] }),
    task("c", "cat lib/a > lib/c", { depends_on: ["a"] }),
  ]);
  expect((await p.csa("batch", file, "--dry-run")).stdout).toMatch(
    /^a .*test -s lib\/a.*\n├─ b .*\n│ {2}└─ d \(also after c\) .*\n└─ c /,
  );

  const batch = await p.json("batch", file);
  expect(batch).toMatchObject({ outcome: "approve", kind: "batch", landed: false, next: `csa land ${batch.session}` });
  await p.expectUntouched();
  const alone = await p.json("land", batch.tasks[0].session);
  expect(alone).toMatchObject({ outcome: "escalate land_conflict", why: expect.stringContaining("has not landed") });

  const gated = p.note("gated");
  expect(await p.json("batch", file, "--land")).toMatchObject({
    session: batch.session,
    outcome: "approve",
    landed: true,
  });
  expect(p.note("gated")).toBe(gated);
  expect(p.started()).toBe(4);
  expect(p.read("lib/d")).toBe("a\na\n");
  expect((await history(p)).join("")).toMatch(/^a(bc|cb)d$/);
  for (const tree of (await p.sh("git log -4 --format=%T")).split("\n")) expect(gated).toContain(tree);

  const sessions = JSON.parse((await p.csa("session", "list", "--json")).stdout).filter(
    ({ parent }) => parent === batch.session,
  );
  expect(sessions.map(({ commit, landed }) => landed && commit).sort()).toEqual(
    (await p.sh("git rev-list -4 HEAD")).split("\n").sort(),
  );
  expect(
    (await p.csa("verify", "--range", `${p.start}..HEAD`, "--exact", "--key", (await p.csa("key")).stdout)).exitCode,
  ).toBe(0);
});

test("of two changes that pass apart and fail together, the second is rejected and cannot land", async ({
  project,
}) => {
  const p = await project({
    author: OBEDIENT,
    config: { run: { attempts: 1, gate: ["! test -e lib/a -a -e lib/b"] } },
  });
  const batch = await p.json("batch", writeBatch(p, [task("a"), task("b")]), "--land");
  expect(batch).toMatchObject({ outcome: "escalate check_failed", landed: true });
  const second = batch.tasks.find(({ decision }) => decision === "reject");
  expect(await history(p)).toEqual([second.name === "a" ? "b" : "a"]);
  expect((await p.csa("land", second.session)).exitCode).toBe(1);
});

test("a question stops only its dependents; answered, a rerun pays for what is left, also after HEAD has moved", async ({
  project,
}) => {
  const p = await project({ author: OBEDIENT });
  const tasks = [
    task("a"),
    task("b", "if [ $CSA_ATTEMPT = 2 ]; then cat lib/a > lib/b; else ask Currency?; fi", { depends_on: ["a"] }),
    task("c", "cat lib/b > lib/c", { depends_on: ["b"] }),
  ];
  const file = writeBatch(p, tasks);
  const first = await p.json("batch", file);
  expect(decisions(first)).toEqual({ a: "approve", b: "escalate", c: null });
  const asker = first.tasks[1].session;
  expect((await p.csa("session", "result", first.session)).stdout).toMatch(
    new RegExp(
      `^ESCALATE, not landed.*\nWhy: needs_clarification: b \\(session ${asker}\\): Currency\\?\n[^]*Next: csa batch ${file}$`,
    ),
  );

  await p.sh("echo x > other && git add -A && git commit -qm other");
  expect(await p.json("run", "--session", asker, "Euros")).toMatchObject({
    outcome: "approve",
    next: `csa batch ${file}`,
  });
  expect((await p.json("batch", file, "--land")).outcome).toBe("approve");
  expect(await history(p)).toEqual(["other", "a", "b", "c"]);
  expect(p.started()).toBe(4);

  await p.sh(`git reset -q --soft ${p.start} && git commit -qm squashed`);
  writeBatch(p, [...tasks.slice(0, 2), task("c", "echo again > lib/c", { done_when: ["`grep again lib/c` passes"] })]);
  expect((await p.json("batch", file, "--land")).outcome).toBe("approve");
  expect(await history(p)).toEqual(["squashed", "c"]);
  expect(p.started()).toBe(5);
});

test("a task that has landed does not run again once its session is cleaned away, unless the branch loses it", async ({
  project,
}) => {
  const p = await project({ author: OBEDIENT, reviewer: "pass" });
  const clean = async () => JSON.parse((await p.csa("session", "clean", "--days", "0", "--json")).stdout).removed;
  const tasks = [task("a", "echo a >> lib/a"), task("b", "cat lib/a >> lib/b", { depends_on: "a" })];
  const file = writeBatch(p, tasks);
  await p.json("batch", file, "--land");
  expect(await clean()).toHaveLength(3);

  writeBatch(p, [...tasks, task("c", "cat lib/b >> lib/c", { depends_on: "b", done_when: [] })]);
  expect(decisions(await p.json("batch", file, "--land"))).toEqual({ a: "approve", b: "approve", c: "approve" });
  expect([await history(p), p.started()]).toEqual([["a", "b", "c"], 3]);
  expect(await clean()).toHaveLength(2);

  await p.sh(`git reset -q --soft ${p.start} && git rm -qf lib/b && git commit -qm squashed`);
  expect((await p.json("batch", file, "--land")).outcome).toBe("approve");
  expect([await history(p), p.started()]).toEqual([["squashed", "b"], 4]);
  await clean();

  // With the commits gone, only the checks can tell, and c has none.
  await p.sh(`git reset -q --soft ${p.start} && git rm -qf lib/b && git commit -qm again`);
  await p.sh("git reflog expire --expire=now --all && git gc -q --prune=now");
  const unsure = await p.json("batch", file, "--land");
  expect(decisions(unsure)).toEqual({ a: "approve", b: "approve", c: "escalate" });
  expect(unsure.why).toMatch(/^c: It landed in an earlier run/);
  expect([await history(p), p.started()]).toEqual([["again", "b"], 5]);

  writeBatch(p, [task("a", "echo a >> lib/a")]);
  await p.json("batch", file, "--land", "--fresh");
  expect(p.read("lib/a")).toBe("a\na\n");
});

test("a task that has landed does not run again after its batch is discarded, or while it is followed up", async ({
  project,
}) => {
  const p = await project({ author: OBEDIENT, reviewer: "pass" });
  const file = writeBatch(p, [task("a", "echo a >> lib/a"), task("b", "ask Which?")]);
  const { session: id, tasks } = await p.json("batch", file, "--land");
  await p.json("batch", file);
  await p.csa("decide", id, "reject", "--reason", "Enough");
  writeBatch(p, [task("a", "echo a >> lib/a"), task("c")]);
  await p.json("batch", file, "--land");
  expect(await history(p)).toEqual(["a", "c"]);

  await p.csa("run", "--session", tasks[0].session, "Once more");
  const cleaned = await p.csa("session", "clean", "--days", "0", "--json");
  expect(JSON.parse(cleaned.stdout)).toMatchObject({ removed: [], kept: [id] });
});

test("a batch that was killed, or has crashed, keeps its work and goes on from there", async ({ project }) => {
  const p = await project({ author: OBEDIENT });
  const byThirds = "echo $CSA_ATTEMPT >> lib/b; [ $CSA_ATTEMPT = 3 ] || hold";
  const file = writeBatch(p, [task("a"), task("b", byThirds, { depends_on: ["a"] })]);
  const start = async () => {
    await p.sh("rm -f ../notes/held");
    const { stdout } = await p.csa("batch", file, "--land", "--sa-mode", "true");
    await p.untilHeld();
    return stdout;
  };
  const expectStopped = async (id, code) => {
    const stopped = await p.json("session", "wait", id);
    expect([stopped.outcome, decisions(stopped)]).toEqual([`escalate ${code}`, { a: "approve", b: "escalate" }]);
    await p.expectUntouched();
  };

  const killed = await start();
  expect((await p.csa("batch", file, "--detach")).stdout).toBe(killed);
  await p.csa("session", "kill", killed);
  await expectStopped(killed, "cancelled");

  const crashed = await start();
  process.kill((await p.json("session", "result", crashed)).pid, "SIGKILL");
  await expectStopped(crashed, "interrupted");

  expect((await p.json("batch", file, "--land")).outcome).toBe("approve");
  expect([await history(p), p.read("lib/b"), p.started()]).toEqual([["a", "b"], "1\n2\n3\n", 4]);
});

test("--done-when is for the whole, and a checkout that has moved on is checked for it and at each commit", async ({
  project,
}) => {
  const p = await project({ author: OBEDIENT });
  await trustOwnKey(p, '[run]\ngate = ["! test -e poison -a -e lib/b"]');
  const file = writeBatch(p, [task("a"), task("b", undefined, { depends_on: "a" })], "tasks.toml");
  const landing = async (whole) => (await p.json("batch", file, "--land", "--done-when", whole)).outcome;
  expect(await landing("lib/c exists")).toBe("escalate check_failed");
  expect(await landing("It reads well")).toBe("escalate review_unavailable");
  const batch = await p.json("batch", file, "--done-when", "`cat lib/a lib/b && test ! -e stale` passes");
  expect([batch.outcome, await history(p), p.started()]).toEqual(["approve", ["Trust"], 2]);

  await p.sh("touch poison && git add poison && git commit -qm poison");
  expect(await p.json("land", batch.session)).toMatchObject({
    outcome: "escalate check_failed",
    why: expect.stringMatching(/^b: /),
  });
  await p.sh("git mv poison stale && git commit -qm stale");
  expect(await p.json("land", batch.session)).toMatchObject({
    outcome: "escalate check_failed",
    why: expect.stringContaining("test ! -e stale"),
    landed: false,
  });
  expect(await history(p)).toEqual(["Trust", "poison", "stale"]);

  await p.sh("git mv stale cure && git commit -qm cure");
  expect(await p.json("land", batch.session)).toMatchObject({ outcome: "approve", landed: true, landed_as: "commit" });
  expect(await history(p)).toEqual(["Trust", "poison", "stale", "cure", "a", "b"]);
  // Each commit has a receipt for the tree that it has here.
  expect(await found(p, "HEAD~3..", { exact: true })).toBe("no_receipt exact exact");
  // Uncommitted work is left alone.
  expect(await p.sh("git status --porcelain")).toBe("?? tasks.toml");
});

test("a rerun waits for a task's follow-up, but not for one whose supervisor has died", async ({ project }) => {
  const p = await project({ author: OBEDIENT });
  const file = writeBatch(p, [task("a", "case $CSA_ATTEMPT in 1) ask Which?;; 2) hold;; *) echo a > lib/a;; esac")]);
  const { tasks } = await p.json("batch", file);
  await p.csa("run", "--session", tasks[0].session, "That one", "--detach");
  await p.untilHeld();
  const { pid } = await p.json("session", "result", tasks[0].session);
  const { stdout: id } = await p.csa("batch", file, "--detach");
  process.kill(pid, "SIGKILL");
  // Any command would find the dead supervisor, so none is run until the batch has.
  await p.until(() => p.started() === 3);
  expect((await p.json("session", "wait", id)).outcome).toBe("approve");
});

test("the brief passes on its tasks' warnings, and a task that is then rejected does not land", async ({ project }) => {
  const p = await project({ author: OBEDIENT, reviewer: "pass" });
  const guts = task("guts", "echo true > verify.sh", { done_when: ["`sh verify.sh` passes"] });
  const { stdout } = await p.csa("batch", writeBatch(p, [guts, task("bare", undefined, { done_when: [] })]));
  expect(stdout).toContain("own edits to the checks: guts. No command checked these tasks: bare.");

  const batch = await p.json("session", "result", /Next: csa land (\w+)/.exec(stdout)[1]);
  await p.csa("decide", batch.tasks[0].session, "reject", "--reason", "Not needed");
  expect((await p.json("land", batch.session)).why).toContain("no longer approved");
  expect((await p.csa("run", "--session", batch.session, "More")).stderr).toContain("csa batch");
  await p.expectUntouched();
});

test("other flags on a rerun hold for what has not landed, and pay for nothing that meets them", async ({
  project,
}) => {
  const p = await project({ author: OBEDIENT, config: { run: { attempts: 1 } } });
  // The batch's --scope bounds even a task that has a wider one of its own.
  const file = writeBatch(p, [task("a"), task("b"), task("c", undefined, { scope: ["**"] })]);
  await p.csa("land", (await p.json("batch", file)).tasks[0].session);
  const bounded = await p.json("batch", file, "--scope", "lib/b");
  expect(bounded.outcome).toBe("escalate out_of_scope");
  expect(decisions(bounded)).toEqual({ a: "approve", b: "approve", c: "reject" });
  expect(p.started()).toBe(4);
  expect(decisions(await p.json("batch", file, "--review"))).toEqual({ a: "approve", b: "escalate", c: "escalate" });
});

test("an employee's batch runs at Layer 2, within its scope, and lands in its workspace", async ({ project }) => {
  const author = `if [ $CSA_DEPTH = 1 ]; then csa batch $NOTES/tasks.toml | note brief; finish; else ${OBEDIENT}; fi`;
  const p = await project({ author, reviewer: "pass", config: { run: { attempts: 1, jobs: 1 } } });
  const judged = task("b", "cat lib/a > lib/b", { depends_on: ["a"], done_when: ["It reads well"] });
  writeBatch(p, [task("a"), judged, task("c", "echo c | tee lib/c notes.txt")], "../notes/tasks.toml");
  const session = await p.run();
  expect(session).toMatchObject({ outcome: "approve", changes: { files: ["lib/a", "lib/b", "lib/double.sh"] } });
  expect(p.note("brief")).toMatch(/out_of_scope: c /);
  expect(p.prompt("review")).toContain("It reads well");
});

test("a fault in any task is named before anything starts", async ({ project }) => {
  const p = await project();
  const refusal = async (...tasks) => {
    const { exitCode, stderr } = await p.csa("batch", writeBatch(p, tasks));
    expect(exitCode).toBe(2);
    return stderr;
  };
  expect(await refusal(task("a"), task("b", "", { depends_on: "c" }), task("c", "", { mode: "sequential" }))).toContain(
    "b -> c -> b",
  );
  expect(await refusal(task("a"), task("b", "", { tool: "nobody" }))).toMatch(/task "b".*"nobody"/);
  expect(p.started()).toBe(0);
});

test("a conflict on the stack goes back to the task's agent, and is not paid for again on a newer HEAD", async ({
  project,
}) => {
  const p = await project({ author: OBEDIENT });
  const append = "echo x > lib/$summary; echo $summary | tee -a notes.txt";
  const stacked = 'until git -C "$CALLER" for-each-ref | grep -q stacked; do sleep 0.05; done';
  const late = `if [ $CSA_ATTEMPT = 2 ]; then sed -i "/^[<=>]/d" notes.txt; else touch $NOTES/a; ${stacked}; ${append}; fi`;
  const file = writeBatch(p, [task("a", late), task("b", `until [ -e $NOTES/a ]; do sleep 0.05; done; ${append}`)]);
  expect((await p.json("batch", file)).outcome).toBe("approve");
  expect(p.prompt("work", 2)).toMatch(/land_conflict: [^]*Resolve the conflicts in: notes.txt/);
  await p.sh("echo x > other && git add -A && git commit -qm other");
  expect((await p.json("batch", file, "--land", "--done-when", "`cat lib/a lib/b` passes")).outcome).toBe("approve");
  expect(await history(p)).toEqual(["other", "b", "a"]);
  expect(p.read("notes.txt")).toMatch(/seven\n(a\nb|b\na)\n$/);
  expect(p.started()).toBe(3);
});
