import { expect } from "vitest";
import { task, writeBatch } from "../batch/support.ts";
import { test } from "../support/project.ts";
import { createFleet, useServer } from "./fleet.ts";

const server = useServer();

/** Submits a task that is held at its first start, and one that depends on it. */
async function underWay(project, first = "hold", options) {
  const p = await project();
  const fleet = await createFleet(server, p, options);
  await fleet.start();
  const file = writeBatch(p, [
    task("a", `echo $WORKER | tee -a lib/a; if mkdir $NOTES/once; then touch $NOTES/held; ${first}; fi`),
    task("b", "cat lib/a > lib/b", { depends_on: "a" }),
  ]);
  const id = (await p.csaWith({ reject: true }, "batch", file, "--cluster", "--land", "--detach")).stdout;
  await p.untilHeld();
  const [{ worker: name }] = fleet.ran("a");
  const landed = async () => {
    const batch = await p.json("session", "wait", id);
    expect(batch, batch.why).toMatchObject({ outcome: "approve", landed: true });
    expect(await p.sh(`git log --format=%s ${p.start}..`)).toBe("b\na");
    return p.read("lib/a").trim().split("\n");
  };
  return { p, fleet, file, id, name, worker: fleet.workers[name], landed };
}

test("a dead worker's agent dies with it, and its task runs elsewhere with a new nonce", async ({ project }) => {
  const { p, fleet, name, worker, landed } = await underWay(project, "sleep $FOREVER");
  await p.until(() => p.sleepers().length > 0);
  worker.process.kill("SIGKILL");
  await p.until(() => p.sleepers().length === 0);
  expect(await landed()).not.toContain(name);
  const [first, second] = fleet.ran("a");
  expect(second.nonce).not.toBe(first.nonce);
});

test("a worker that comes back late cannot land a second result", async ({ project }) => {
  const { p, fleet, file, name, worker, landed } = await underWay(project);
  worker.process.kill("SIGSTOP");
  p.release();
  await p.until(() => fleet.ran("b").length > 0);
  worker.process.kill("SIGCONT");
  await p.until(() => / a ends in /.test(worker.output));
  expect(await landed()).not.toContain(name);
  p.start = await p.sh("git rev-parse HEAD");
  expect((await p.json("batch", file, "--cluster", "--land")).outcome).toBe("approve");
  await p.expectUntouched();
});

test.for(["SIGKILL", "SIGTERM"])(
  "the batch goes on when its caller gets %s, and lands when that is back",
  async (signal, { project }) => {
    const { p, fleet, id, landed } = await underWay(project);
    process.kill((await p.json("session", "result", id)).pid, signal);
    p.release();
    const done = () =>
      server.cli("workflow", "list", "-q", `WorkflowId STARTS_WITH 'csa-batch-${id}' AND ExecutionStatus='Completed'`);
    await p.until(async () => (await done()).stdout.includes(id));
    await p.expectUntouched();
    await landed();
    expect(fleet.ran()).toHaveLength(2);
  },
);

test("a caller that is back with other settings takes the batch up by running it again", async ({ project }) => {
  const { p, fleet, file, id, landed } = await underWay(project);
  process.kill((await p.json("session", "result", id)).pid, "SIGKILL");
  const { stdout } = await p.csaWith({ env: { ...p.env, TEMPORAL_NAMESPACE: "other" } }, "session", "wait", id);
  expect(stdout).toMatch(/interrupted[^]*The cluster goes on/);
  expect((await p.csa("batch", file, "--cluster", "--land", "--detach")).stdout).toBe(id);
  p.release();
  await landed();
  expect(fleet.ran()).toHaveLength(2);
});

test("a server restart loses nothing, not even the work that ended while it was down", async ({ project }) => {
  const { p, fleet, name, worker, landed } = await underWay(project);
  await server.stop();
  p.release();
  await p.until(() => / a ends in /.test(worker.output)).finally(() => server.start());
  expect((await landed())[0]).toBe(name);
  expect(fleet.ran("b")).toHaveLength(1);
});

test("Ctrl-C drains a worker: it finishes its task, and takes no other", async ({ project }) => {
  const { p, fleet, name, worker, landed } = await underWay(project);
  worker.process.kill("SIGINT");
  await p.until(() => worker.output.includes("Taking no more"));
  p.release();
  expect((await worker.process).exitCode).toBe(0);
  expect(await landed()).toEqual([name]);
  expect(fleet.ran("b")[0].worker).not.toBe(name);
});

test("a second Ctrl-C hands the work so far to another worker", async ({ project }) => {
  const { p, name, worker, landed } = await underWay(project);
  worker.process.kill("SIGINT");
  await p.until(() => worker.output.includes("Taking no more"));
  worker.process.kill("SIGINT");
  await worker.process;
  expect(await landed()).toEqual([name, expect.not.stringMatching(name)]);
});

const ALONE = { names: ["one"] };

test("finished work waits for a remote that is away, and a push that failed at the start is made again", async ({
  project,
}) => {
  const { p, fleet, worker, landed } = await underWay(project, "hold", ALONE);
  const move = (from, to) => p.sh(`mv ../${from} ../${to}`);
  await move("remote.git", "away.git");
  p.release();
  await p.until(() => worker.output.includes("a waits for the remote"));
  await move("away.git", "remote.git");
  await landed();
  expect(fleet.ran()).toHaveLength(2);

  const more = ["batch", writeBatch(p, [task("c")], "../more.toml"), "--cluster"];
  p.write("../remote.git/hooks/pre-receive", "#!/bin/sh\nexit 1\n");
  expect((await p.json(...more)).why).toContain("The remote refused a push");
  await p.sh("rm ../remote.git/hooks/pre-receive");
  expect((await p.json(...more)).outcome).toBe("approve");
});

test("a kill needs no worker, and the next run goes on from the work that came after it", async ({ project }) => {
  const { p, fleet, file, id, worker } = await underWay(project, "hold", ALONE);
  worker.process.kill("SIGSTOP");
  await p.csa("session", "kill", id);
  expect(await p.json("session", "result", id)).toMatchObject({ outcome: "escalate cancelled", notes: [] });
  worker.process.kill("SIGCONT");
  await p.until(() => / a ends in /.test(worker.output));
  expect((await p.json("batch", file, "--cluster", "--land")).outcome).toBe("approve");
  expect(fleet.ran("a").map(({ attempt }) => attempt)).toEqual(["1", "2"]);
  expect(p.read("lib/a")).toBe("one\none\n");
});

test("a worker that is started again goes on with the task that it died of", async ({ project }) => {
  const { worker, landed } = await underWay(project, "sleep $FOREVER", ALONE);
  worker.process.kill("SIGKILL");
  await worker.process;
  await worker.start();
  expect(await landed()).toEqual(["one", "one"]);
});

test("work that ended unheard is held to the gate of the run that takes it up", async ({ project }) => {
  const { p, file, id, worker } = await underWay(project, "hold", ALONE);
  process.kill((await p.json("session", "result", id)).pid, "SIGKILL");
  await p.csaWith({ env: { ...p.env, TEMPORAL_NAMESPACE: "other" } }, "session", "wait", id);
  p.release();
  await p.until(() => / b ends in /.test(worker.output));
  p.configure({ ...p.config, run: { ...p.config.run, gate: ["test ! -e lib/a"], attempts: 1 } });
  expect(await p.json("batch", file, "--cluster", "--land")).toMatchObject({
    why: expect.stringContaining("test ! -e lib/a"),
    landed: false,
  });
});

test("an error that every try meets ends the task, with its cause", async ({ project }) => {
  const p = await project();
  const fleet = await createFleet(server, p, ALONE);
  await fleet.start();
  p.write("../one/.local/state/csa-runner/sessions", "A file, where a folder belongs");
  const batch = await p.json("batch", writeBatch(p, [task("a")]), "--cluster");
  expect(batch).toMatchObject({ outcome: "escalate agent_failed", why: expect.stringContaining("sessions") });
});
