import { expect } from "vitest";
import { task, writeBatch } from "../batch/support.ts";
import { test } from "../support/project.ts";
import { createFleet, useServer } from "./fleet.ts";

const server = useServer();

/** Submits a task that is held at its first start, and one that depends on it. */
async function underWay(project, first = "hold") {
  const p = await project();
  const fleet = await createFleet(server, p);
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
  expect((await p.json("batch", file, "--cluster", "--land")).outcome).toBe("approve");
  expect(await landed()).not.toContain(name);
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
