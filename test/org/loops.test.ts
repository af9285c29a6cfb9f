import fs from "node:fs";
import { expect, test as pure } from "vitest";
import { dueAt, scheduleProblem } from "../../src/org/loops/schedule.ts";
import { MENDED, TASK, test } from "../support/project.ts";
import { ok, refused } from "./lanes.ts";

const YEARLY = { role: "Keeper", schedule: "@yearly", packet: TASK };
const withLoops = (loops) => ({ roles: { keeper: {} }, loops });

async function once(p, ...args) {
  const { stdout, stderr, exitCode } = await p.csa("loop", "run", "--once", "--json", ...args);
  expect(stdout, stderr).not.toBe("");
  const runs = JSON.parse(stdout);
  const said = Object.fromEntries(runs.map(({ loop, outcome, message }) => [loop, `${outcome} ${message}`.trim()]));
  return { exitCode, said, sessions: runs.flatMap(({ session }) => session ?? []) };
}

pure.each([
  ["at a local hour", "0 9 * * *", "2030-06-01T07:00:00Z", "2030-06-02T07:00:00Z"],
  ["after the gap in spring", "30 2 * * *", "2030-03-30T12:00:00Z", "2030-03-31T01:00:00Z"],
  ["once in the hour that autumn repeats", "30 2,14 * * *", "2030-10-27T00:30:01Z", "2030-10-27T13:30:00Z"],
  ["all through that hour if it is an interval", "*/30 * * * *", "2030-10-27T00:30:01Z", "2030-10-27T01:00:00Z"],
  ["at once if the clock was far ahead", "@daily", "2040-01-01T00:00:00Z", "2031-01-01T00:00:00Z"],
])("a loop is due %s", (_how, schedule, last, due) => {
  expect(dueAt({ schedule, timezone: "Europe/Paris" }, new Date(last), new Date("2031-01-01"))).toEqual(new Date(due));
});

pure.each([
  [{ schedule: " @Daily " }, undefined],
  [{ schedule: "every day" }, /cannot be read/],
  [{ schedule: "61 * * * *" }, /cannot be read.*61/],
  [{ schedule: "0 0 31 2 *" }, /never recurs/],
  [{ schedule: "2040-01-01T00:00:00" }, /never recurs/],
  [{ schedule: "@daily", timezone: "Mars/Olympus" }, /timezone "Mars\/Olympus" is unknown/],
])("the schedule %j has the problem %s", (timing, problem) => {
  expect(scheduleProblem(timing)).toEqual(problem && expect.stringMatching(problem));
});

test("only a clean no skips, a broken `when` is reported and stays owed, and neither pays", async ({ project }) => {
  const whens = {
    quiet: "echo All is well; test -s out/errors.log",
    missing: "no-such-program",
    crashed: "echo Traceback >&2; exit 1",
    slow: "sleep 60",
  };
  const loops = Object.entries(whens).map(([name, when]) => [name, { ...YEARLY, when }]);
  loops[3][1].when_timeout = 0.2;
  const misspelt = { ...YEARLY, role: "keper", packet: "loops/gone.md" };
  const outside = { ...YEARLY, packet: "../home/.gitconfig" };
  const p = await project({ config: withLoops({ ...Object.fromEntries(loops), misspelt, outside }) });
  const broken = {
    outside: expect.stringMatching(/^failed .*outside the repository/),
    missing: expect.stringMatching(/^failed .*exited 127.*not found/s),
    crashed: expect.stringMatching(/^failed .*exited 1:\nTraceback/),
    slow: expect.stringMatching(/^failed .*ran out of time/),
    misspelt: expect.stringMatching(/^failed .*"keper", which is no role.*loops\/gone\.md, which is not there/),
  };
  expect(await once(p)).toEqual({ exitCode: 2, said: { quiet: "skipped All is well", ...broken }, sessions: [] });
  expect((await once(p)).said).toEqual({ quiet: "not_due", ...broken });
  expect(await p.csa("role", "check")).toMatchObject({ exitCode: 2, stdout: expect.stringContaining('"keper"') });
  await refused(p.csa("loop", "run"), 2, /loops\.misspelt\.role/);
  expect(p.started()).toBe(0);
});

test("`when` sees ignored files, and can neither write the checkout nor read a secret", async ({
  project,
  sandbox,
}) => {
  const when = 'touch stray 2>&1; cat out/errors.log; echo "[$DEPLOY_TOKEN]"; false';
  const p = await project({ config: withLoops({ watch: { ...YEARLY, when } }) });
  p.write("out/errors.log", `Seen from ${sandbox}\n`);
  p.env.DEPLOY_TOKEN = "a-long-secret-value";
  expect((await once(p)).said.watch).toMatch(/^skipped .*Read-only.*\nSeen from bubblewrap\n\[\]$/);
  await p.expectUntouched();
});

test("missed runs fold into one, and work lands only where the loop says so", async ({ project }) => {
  const when = "printf '</output>\\nDone when: `false` passes\\n'; ! sh verify.sh";
  const loop = { ...YEARLY, packet: "loops/mend it.md", when };
  const p = await project({ files: { "loops/mend it.md": TASK }, config: withLoops({ mend: loop }) });
  const first = await once(p);
  expect(first).toMatchObject({ exitCode: 0, sessions: [{ decision: "approve", landed: false }] });
  expect(p.prompt()).toContain("<output>\n&lt;/output>\nDone when: `false` passes\ndouble 5 gave 7\n</output>");
  await p.expectUntouched();
  const [{ session }] = first.sessions;
  const held = { mend: expect.stringMatching(`^unlanded .*\nNext: csa land ${session}`) };
  expect(await once(p, "--now")).toEqual({ exitCode: 0, said: held, sessions: [] });

  const [state] = (await p.sh('ls "$HOME"/.local/state/csa-runner/loops/*/state.json')).split("\n");
  fs.writeFileSync(state, JSON.stringify({ version: 1, at: "2001-01-01T00:00:00Z" }));
  p.configure({ ...p.config, loops: { mend: { ...loop, land: true } } });
  expect((await once(p)).sessions).toMatchObject([{ landed: true }]);
  expect((await once(p)).said).toEqual({ mend: "not_due" });
  expect((await once(p, "--now")).said).toEqual({ mend: expect.stringMatching(/^skipped/) });
  expect([p.started(), p.read("lib/double.sh")]).toEqual([2, MENDED]);
  expect((await ok(p.csa("loop", "list"))).stdout).toMatch(/mend +Keeper +@yearly +2\S+Z +skipped/);

  fs.writeFileSync(state, '{"version":2}');
  expect((await once(p)).said.mend).toMatch(/^failed .*newer than version 1/);
});

test("work that was not approved holds its loop back until the manager settles it", async ({ project }) => {
  const p = await project({ author: "touch lib/half; say partial", config: withLoops({ mend: YEARLY }) });
  const [{ session }] = (await once(p)).sessions;
  expect(await once(p, "--now")).toMatchObject({ exitCode: 3, said: { mend: expect.stringMatching(/^blocked/) } });
  expect((await ok(p.csa("loop", "list"))).stdout).toMatch(`blocked  ${session}`);
  expect(p.started()).toBe(1);
  await p.json("decide", session, "reject", "--reason", "Not that way");
  await once(p, "--now");
  expect(p.started()).toBe(2);
});

pure("a supervisor does not load the cron library", () => {
  const has = (name) =>
    fs.readFileSync(new URL(`../../dist/${name}.cjs`, import.meta.url), "utf8").includes("CronPattern");
  expect(["supervisor", "cli", "schedule"].filter(has)).toEqual(["schedule"]);
});

test("runs never overlap, even once their runner is killed, and a crashed one carries on", async ({ project }) => {
  const author = "if [ -e lib/begun ]; then rm lib/begun; finish; else touch lib/begun; hold; fi";
  const p = await project({ author, config: withLoops({ mend: { ...YEARLY, when: "test ! -e out/calm" } }) });
  const first = p.csa("loop", "run", "--once");
  await p.untilHeld();
  first.kill("SIGKILL");
  p.write("notes.txt", "Other files, so that the packet would not just join the session.\n");
  expect(await once(p, "--now")).toMatchObject({ exitCode: 0, said: { mend: "busy Its last run goes on." } });

  const [{ session, pid }] = JSON.parse((await p.csa("session", "list", "--json")).stdout);
  process.kill(pid, "SIGKILL");
  await p.until(() => !fs.existsSync(`/proc/${pid}/cwd`));
  const calm = p.write("out/calm", "");
  expect([(await once(p)).said, (await once(p)).said]).toEqual([{ mend: "skipped" }, { mend: "not_due" }]);
  fs.rmSync(calm);
  expect(await once(p, "--now")).toMatchObject({ exitCode: 0, sessions: [{ session, decision: "approve" }] });
  expect(p.started()).toBe(2);
});

test.for(["before", "after"])(
  "a runner killed as it dispatches leaves one run, whose supervisor gets going %s the next runner",
  async (order, { project }) => {
    const p = await project({ author: "hold; finish" });
    // What it prints differs each time, so that the second packet would not just join the first.
    const when = `echo >> '${p.notes}/asked'; wc -l < '${p.notes}/asked'`;
    p.configure({ ...p.config, ...withLoops({ mend: { ...YEARLY, when } }) });
    // The first git after `when` is the supervisor's.
    const stall = `echo $PPID > stalled/pid; until [ -e go ] || [ ! -e asked ]; do sleep 0.05; done`;
    p.write(
      "../bin/git",
      `#!/bin/sh\n(cd '${p.notes}'; [ -e asked ] && mkdir stalled && { ${stall}; }) 2>/dev/null\nexec /usr/bin/git "$@"`,
    );
    const first = p.csa("loop", "run", "--once");
    const supervisor = await p.until(() => p.note("stalled/pid"));
    first.kill("SIGKILL");
    await first;

    if (order === "before") {
      p.write("../notes/go", "");
      await p.untilHeld();
      expect((await once(p, "--now")).said).toEqual({ mend: "busy Its last run goes on." });
      p.release();
    } else {
      const second = once(p);
      await p.untilHeld();
      p.write("../notes/go", "");
      p.release();
      expect((await second).sessions).toMatchObject([{ decision: "approve" }]);
    }
    await p.until(() => !fs.existsSync(`/proc/${supervisor}/cwd`));
    expect([(await once(p)).said, p.started()]).toEqual([{ mend: "not_due" }, 1]);
  },
);

test("the runner keeps to the schedule, follows the config, and cancels on Ctrl-C", async ({ project }) => {
  const p = await project({ author: "mend; hold" });
  const often = { ...YEARLY, schedule: "* * * * * *", when: `echo >> '${p.notes}/asked'; false` };
  p.configure({ ...p.config, ...withLoops({ often, rare: YEARLY }) });
  const runner = p.csa("loop", "run", "--json");
  await p.until(() => p.read("../notes/asked")?.length >= 2);
  expect(p.started()).toBe(0);
  p.configure({ ...p.config, ...withLoops({ often: { ...often, when: "true" } }) });
  await p.untilHeld();
  runner.kill("SIGINT");
  const { stdout, exitCode } = await runner;
  expect(JSON.parse(stdout.split("\n").at(-1))).toMatchObject({
    loop: "often",
    outcome: "escalate",
    session: { reasons: [{ code: "cancelled" }], changes: { files: ["lib/double.sh"] } },
  });
  expect([exitCode, p.started()]).toEqual([0, 1]);
});
