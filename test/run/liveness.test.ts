import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { CSA, TASK, test } from "../support/project.ts";

const MODES = [[[]], [["--no-sandbox"]]];
const DAEMON = `node -e 'child_process.spawn("sleep", [process.argv[1]], { detached: true, stdio: "inherit" }).unref()' $FOREVER`;
const recordOf = ({ result_path }) => path.join(path.dirname(result_path), "record.jsonl");

test.for(MODES)("nothing that an agent started outlives its attempt %j", async ([flags], { project }) => {
  const p = await project({ author: `${DAEMON}; env -i sleep $FOREVER & finish` });
  expect((await p.run(TASK, ...flags)).outcome).toBe("approve");
  expect(p.sleepers()).toEqual([]);
});

test.for(MODES)("an agent out of time is ended even if it ignores the request %j", async ([flags], { project }) => {
  const p = await project({ author: "mend; trap '' TERM; sleep $FOREVER" });
  expect(await p.run(TASK, "--timeout", "2", ...flags)).toMatchObject({
    outcome: "escalate timeout",
    changes: { files: ["lib/double.sh"] },
  });
  expect(p.sleepers()).toEqual([]);
});

test.for(MODES)(
  "after its supervisor is killed, the next command ends the agent and saves the work %j",
  async ([flags], { project }) => {
    const p = await project({ author: `mend; git commit -qam Halfway; ${DAEMON}; hold` });
    const id = await p.detach(TASK, ...flags);
    await p.untilHeld();
    process.kill((await p.json("session", "result", id)).pid, "SIGKILL");
    p.agent("author", "say success");
    await p.run("Another task must not get that workspace", "--read-only");
    expect(p.sleepers()).toEqual([]);
    expect((await p.json("session", "result", id)).outcome).toBe("escalate interrupted");
    expect((await p.json("run", "--session", id, "--land")).outcome).toBe("approve");
    expect(await p.sh("git log -1 --format=%s")).toBe("Halfway");
  },
);

test("kill stops a session in a check, or in the queue", async ({ project }) => {
  const p = await project({
    author: "echo sleep $FOREVER > lib/double.sh; hold; say success",
    config: { run: { jobs: 1 } },
  });
  const checking = await p.detach();
  await p.untilHeld();
  const queued = await p.detach("Wait your turn");
  expect((await p.json("session", "result", queued)).state).toBe("queued");
  expect((await p.csa("session", "kill", queued)).exitCode).toBe(0);
  p.release();
  await p.until(() => p.sleepers().length > 0);
  await p.csa("session", "kill", checking);
  expect(p.sleepers()).toEqual([]);
  for (const id of [checking, queued])
    expect((await p.json("session", "result", id)).outcome).toBe("escalate cancelled");
  expect(p.started()).toBe(1);
});

test("a session goes on whatever signal ends its client, and the same dispatch joins it", async ({ project }) => {
  const p = await project({ author: "hold; finish" });
  const told = [];
  for (const signal of ["SIGINT", "SIGKILL", "SIGHUP"]) {
    const client = p.csaWith({ detached: true }, "run", TASK);
    await Promise.all([once(client.stderr, "data"), p.untilHeld()]);
    process.kill(-client.pid, signal);
    told.push((await client).stderr);
  }
  const id = await p.detach(TASK, "--land");
  for (const stderr of told) expect(stderr).toContain(`csa session wait ${id}`);
  p.release();
  expect(await p.json("session", "wait", id)).toMatchObject({ outcome: "approve", landed: true });
  expect(p.started()).toBe(1);
});

test("dispatches of the same packet at one moment share a session, unless the files or the gate differ", async ({
  project,
}) => {
  const p = await project({ author: "hold; finish" });
  const ids = await Promise.all([p.detach(), p.detach(), p.detach()]);
  p.write("draft", "");
  ids.push(await p.detach());
  p.configure({ ...p.config, run: { ...p.config.run, gate: ["false"] } });
  expect(new Set([...ids, await p.detach()]).size).toBe(3);
});

test("Ctrl-C at a terminal cancels the session", async ({ project }) => {
  const p = await project({ author: "mend; hold" });
  const terminal = execa("script", ["-qec", `exec '${CSA}' run Go`, "/dev/null"], {
    cwd: p.root,
    env: p.env,
    extendEnv: false,
    reject: false,
  });
  await p.untilHeld();
  terminal.stdin.write("\x03");
  expect(await terminal).toMatchObject({ exitCode: 3, stdout: expect.stringMatching(/cancelled[^]*lib\/double.sh/) });
});

test("jobs holds across processes, for agents and for checks", async ({ project }) => {
  const alone = (name) => `mkdir "$NOTES/${name}" || touch "$NOTES/crowded"; sleep 0.2; rmdir "$NOTES/${name}"`;
  const p = await project({
    author: `${alone("agent")}; finish`,
    config: { run: { jobs: 1, gate: [`${alone("check")}; true`] } },
  });
  p.env.NOTES = p.notes;
  const results = await Promise.all(["A", "B", "C"].map((name) => p.run(`${name}\n${TASK}`)));
  expect(results.map(({ outcome }) => outcome)).toEqual(["approve", "approve", "approve"]);
  expect(p.has("../notes/crowded")).toBe(false);
});

test("a record that was cut off in mid-write is recovered, and goes on", async ({ project }) => {
  const p = await project();
  const result = await p.run();
  fs.truncateSync(recordOf(result), fs.statSync(recordOf(result)).size - 20);
  expect((await p.json("session", "result", result.session)).outcome).toBe("escalate interrupted");
  expect(await p.json("land", result.session)).toMatchObject({ outcome: "approve", landed: true });
});

test("a closed stdout changes nothing", async ({ project }) => {
  const p = await project();
  const client = p.csa("run", TASK, "--land");
  client.stdout.destroy();
  expect((await client).exitCode).toBe(0);
  await p.sh("sh verify.sh");
});

test("what the sandbox's own program leaves behind is ended with a dead supervisor's agents", async ({
  project,
  sandbox,
}) => {
  const p = await project({ author: "hold; finish" });
  const leave = `[ -z "$CSA_JOB" ] || setsid sleep ${p.forever} > /dev/null 2>&1 < /dev/null &`;
  p.write("../bin/bwrap", `#!/bin/sh\n${leave}\nexec '${await p.sh("command -v bwrap")}' "$@"\n`);
  const id = await p.detach();
  await p.untilHeld();
  await p.until(() => p.sleepers().length === 1);
  process.kill((await p.json("session", "result", id)).pid, "SIGKILL");
  expect(await p.json("session", "wait", id)).toMatchObject({ outcome: "escalate interrupted", confinement: sandbox });
  expect(p.sleepers()).toEqual([]);
});
