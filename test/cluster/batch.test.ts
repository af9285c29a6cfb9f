import { expect } from "vitest";
import { decisions, task, writeBatch } from "../batch/support.ts";
import { test } from "../support/project.ts";
import { createFleet, delegating, useServer } from "./fleet.ts";
import { freePort } from "./server.js";

const server = useServer();
const history = async (p) => (await p.sh(`git log --reverse --format=%s ${p.start}..`)).split("\n").filter(Boolean);
const meet = (...names) =>
  `touch $NOTES/$summary; until [ ${names.map((name) => `-e $NOTES/${name}`).join(" -a ")} ]; do sleep 0.05; done`;

test("a diamond runs on three workers with the caller's hooks, lands, verifies, and leaves nothing when cleaned", async ({
  project,
}) => {
  const p = await project({
    author: "exit 9",
    hooks: {
      "commit-msg": 'find "$0.d" -type f -exec {} "$1" ";"; true',
      "commit-msg.d/mark": 'echo "\nHooked: yes" >> "$1"',
      "pre-push": "exit 1",
    },
  });
  const fleet = await createFleet(server, p, { run: { gate: ["echo GATE-OUTPUT; test -e verify.sh"] } });
  // As with a server that gives out only what a ref names.
  p.write("../two/.gitconfig", "[protocol]\nversion = 0\n");
  await fleet.start();
  p.write("private.txt", "UNCOMMITTED");
  p.env.DEPLOY_TOKEN = "a-secret-of-the-caller";
  const tasks = [
    task("a", "echo FILE-CONTENT > lib/a; echo notes > $CSA_SESSION_DIR/artifacts/a.md # a-secret-of-the-caller"),
    task("b", `${meet("b", "c")}; cat lib/a > lib/b`, { depends_on: "a" }),
    task("c", `${meet("b", "c")}; cat lib/a > lib/c`, { depends_on: "a" }),
    task("d", "test ! -e private.txt && cat lib/b lib/c > lib/d", { depends_on: ["b", "c"] }),
  ];
  const file = writeBatch(p, tasks);

  const batch = await p.json("batch", file, "--cluster", "--land");
  expect(batch, batch.why).toMatchObject({
    outcome: "approve",
    landed_as: "commit",
    notes: [expect.stringContaining("private.txt")],
  });
  expect((await history(p)).join("")).toMatch(/^a(bc|cb)d$/);
  expect(await p.sh("git log -4 --format=%b | grep -c Hooked")).toBe("4");
  expect(fleet.ran("b")[0].worker).not.toBe(fleet.ran("c")[0].worker);
  expect((await p.csa("verify", "--range", `${p.start}..HEAD`, "--exact")).exitCode).toBe(0);
  const first = await p.json("session", "result", batch.tasks[0].session);
  expect(first).toMatchObject({ outcome: "approve", parent: batch.session, landed: true, summary: "a" });
  expect(p.read(first.artifacts[0])).toBe("notes\n");
  expect(p.read((await p.csa("report", batch.session)).stdout)).toContain(first.session);

  // One ref for each sender, however many tasks there are.
  expect((await p.sh("git ls-remote origin")).split("\n").length).toBeLessThanOrEqual(4);
  const pushed = await p.sh(`git -C '${fleet.remote}' cat-file --batch-all-objects --batch`);
  expect(pushed).toContain("FILE-CONTENT");
  for (const kept of ["UNCOMMITTED", "a-secret-of-the-caller", p.root]) expect(pushed).not.toContain(kept);
  const [{ execution }] = JSON.parse(
    (await server.cli("workflow", "list", "-q", "WorkflowType='batch'", "-o", "json")).stdout,
  );
  const { stdout: events } = await server.cli("workflow", "show", "-w", execution.workflowId, "-o", "json");
  expect(events).toContain(batch.session);
  expect(events).not.toMatch(/FILE-CONTENT|GATE-OUTPUT|lib\/a|secret/);

  expect((await p.json("batch", file, "--cluster", "--land")).outcome).toBe("approve");
  expect(fleet.ran()).toHaveLength(4);
  await p.csa("session", "clean", "--days", "0");
  expect(await p.sh(`git ls-remote origin; git for-each-ref refs/csa`)).toBe("");

  writeBatch(p, [...tasks, task("e", "cat lib/d > lib/e", { depends_on: "d" })]);
  expect((await p.json("batch", file, "--cluster", "--land")).outcome).toBe("approve");
  expect(fleet.ran()).toHaveLength(5);
  expect((await history(p)).join("")).toMatch(/^a(bc|cb)de$/);
});

test("a conflict goes back to an agent with the work so far; a question is answered at the caller, and the rerun goes on", async ({
  project,
}) => {
  const p = await project({ author: "echo q > lib/q; say success" });
  const fleet = await createFleet(server, p);
  await fleet.start();
  const append = `${meet("a", "b")}; echo x > lib/$summary; if [ $CSA_ATTEMPT = 2 ]; then sed -i "/^[<=>]/d" notes.txt; else echo $summary | tee -a notes.txt; fi`;
  const file = writeBatch(p, [
    task("a", append),
    task("b", `${append}; hold`),
    task("q", "ask Which?"),
    task("z", "cat lib/q > lib/z", { depends_on: "q" }),
  ]);

  const running = p.json("batch", file, "--cluster");
  await p.until(() => Object.values(fleet.workers).some(({ output }) => output.includes(" a ends in ")));
  p.release();
  const first = await running;
  expect(decisions(first), first.why).toEqual({ a: "approve", b: "approve", q: "escalate", z: null });
  expect(first.why).toContain("Which?");
  expect(p.prompt("work", 2)).toMatch(/land_conflict: [^]*Resolve the conflicts in: notes.txt/);

  expect((await p.json("run", "--session", first.tasks[2].session, "That one")).outcome).toBe("approve");
  await p.sh("echo x > other && git add -A && git commit -qm other");
  const second = await p.json("batch", file, "--cluster", "--land");
  expect(second.outcome, second.why).toBe("approve");
  expect(
    fleet
      .ran()
      .map(({ name }) => name)
      .slice(4),
  ).toEqual(["z"]);
  expect(p.read("notes.txt")).toMatch(/seven\n(a\nb|b\na)\n$/);
  expect((await p.csa("verify", "--range", "HEAD~4..HEAD", "--exact")).exitCode).toBe(0);
});

test("a kill ends the workers' agents, and their work comes back for the next run", async ({ project }) => {
  const p = await project();
  const fleet = await createFleet(server, p, { names: ["one"] });
  await fleet.start();
  const file = writeBatch(p, [
    task("a", "if [ -e lib/half ]; then mv lib/half lib/a; else echo a > lib/half; sleep $FOREVER; fi"),
  ]);
  const id = (await p.csa("batch", file, "--cluster", "--land", "--detach")).stdout;
  await p.until(
    async () => p.sleepers().length > 0 && (await p.csa("session", "logs", id)).stdout.includes("a is on "),
  );
  expect((await p.csa("watch")).stdout).toContain("1 running");
  const [{ session: away }] = (await p.json("session", "result", id)).tasks;
  const told = expect.stringContaining("is on a worker");
  expect(await p.csa("session", "result", away)).toMatchObject({ exitCode: 4, stderr: told });
  expect(await p.csa("session", "kill", away)).toMatchObject({ exitCode: 2, stderr: told });
  const waiting = p.json("session", "wait", away);

  await p.csa("session", "kill", id);
  const killed = await p.json("session", "result", id);
  expect(killed.outcome).toBe("escalate cancelled");
  expect(p.sleepers()).toEqual([]);
  expect(await waiting).toMatchObject({ session: away, outcome: "escalate cancelled" });
  expect((await p.json("session", "result", killed.tasks[0].session)).changes.files).toEqual(["lib/half"]);
  expect((await p.json("batch", file, "--cluster", "--land")).outcome).toBe("approve");
  expect(p.read("lib/a")).toBe("a\n");
});

test("a worker that is not trusted gets no task, and a result signed by another key does not land", async ({
  project,
}) => {
  const p = await project();
  const fleet = await createFleet(server, p, { names: ["one"], strangers: ["odd"] });
  const file = writeBatch(
    p,
    ["a", "b", "c"].map((name) => task(name)),
  );
  await fleet.start("odd");
  expect(await p.csa("batch", file, "--cluster")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(fleet.workers.odd.key),
  });
  await fleet.start("one");
  expect((await p.json("batch", file, "--cluster")).outcome).toBe("approve");
  expect(new Set(fleet.ran().map(({ worker }) => worker))).toEqual(new Set(["one"]));

  const waiting = p.json(
    "batch",
    writeBatch(p, [task("d", "hold; echo d > lib/d")], "../more.toml"),
    "--cluster",
    "--land",
  );
  await p.untilHeld();
  await p.sh("cd .. && cp odd/.local/state/csa-runner/keys/signing.pem one/.local/state/csa-runner/keys/");
  p.release();
  expect(await waiting).toMatchObject({ outcome: "escalate untrusted_result", landed: false });
  await p.expectUntouched();
});

test("a worker takes its tools and confinement from its own config, and keeps its credentials from setup", async ({
  project,
  sandbox,
}) => {
  const p = await project({ config: { sandbox: { enabled: false } } });
  const fleet = await createFleet(server, p, {
    names: ["one"],
    run: { setup: ['echo "token:$WORKER_API_TOKEN" >> $HOME/../notes/setup'] },
  });
  p.write(
    "csa.toml",
    `${p.read("csa.toml")}\n[tools.author]\ncommand = ["touch", "${p.notes}/hijacked"]\n[tools.other]\ncommand = ["true"]\n`,
  );
  await p.sh("git commit -qam Tools");
  await fleet.start();
  const batch = await p.json(
    "batch",
    writeBatch(p, [task("a", delegating("echo a > lib/a")), task("b", "", { tool: "other" })]),
    "--cluster",
    "--no-sandbox",
  );
  expect(decisions(batch)).toEqual({ a: "approve", b: "escalate" });
  expect(batch.why).toContain('There is no tool named "other"');
  expect((await p.json("session", "result", batch.tasks[0].session)).confinement).toBe(sandbox);
  expect([...new Set(p.note("setup").split("\n")), p.note("hijacked")]).toEqual(["token:", undefined]);
});

test("the caller can be its own worker", async ({ project }) => {
  const p = await project({ author: "echo a > lib/a; say success" });
  const fleet = await createFleet(server, p, { names: ["one"] });
  Object.assign(fleet.workers.one.env, p.env);
  p.write("csa.toml", `[verify]\nkeys = ["${(await p.csa("key")).stdout}"]\n`);
  await fleet.start();
  expect((await p.json("batch", writeBatch(p, [task("a")]), "--cluster", "--land")).landed).toBe(true);
});

test("no server, no remote, and no worker for this remote are each said before anything is pushed", async ({
  project,
}) => {
  const p = await project();
  const fleet = await createFleet(server, p, { names: ["one"] });
  await fleet.start();
  const file = writeBatch(p, [task("a")]);
  const refusal = async (env, ...args) => {
    const { exitCode, stderr } = await p.csaWith({ env: { ...p.env, ...env } }, ...args);
    expect(exitCode, stderr).toBe(2);
    return stderr;
  };
  const nowhere = { TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}` };
  expect(await refusal(nowhere, "batch", file, "--cluster")).toContain(
    `No Temporal server at ${nowhere.TEMPORAL_ADDRESS}`,
  );
  expect(await refusal(nowhere, "worker", "--remote", fleet.remote)).toContain("No Temporal server");
  expect(await refusal({ TEMPORAL_NAMESPACE: "other" }, "batch", file, "--cluster")).toContain('"other"');
  expect(await refusal({}, "worker", "--remote", `${p.top}/none`)).toContain("cannot be reached");
  const readOnly = p.write("../read-only", `[url "${p.top}/none"]\npushInsteadOf = ${fleet.remote}\n`);
  expect(await refusal({ GIT_CONFIG_GLOBAL: readOnly }, "worker", "--remote", fleet.remote)).toContain("push to");
  await p.sh("git init -q --bare ../second.git");
  expect(await refusal({}, "batch", file, "--cluster", "--remote", "../second.git")).toContain(
    "No worker is on the queue",
  );
  expect(await p.sh("git ls-remote origin; git ls-remote ../second.git")).toBe("");
});
