import path from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { MENDED, TASK, test } from "../support/project.ts";
import { STAFF, TASKS } from "./staff.ts";

const LIBRARY = path.resolve(import.meta.dirname, "../../dist/library.cjs");

/** What the body of an async function returns in a program of its own, which has to print nothing else and to exit. */
async function program(p, body) {
  const source = `import * as csa from ${JSON.stringify(LIBRARY)};
    const [TASK, cwd] = ${JSON.stringify([TASK, p.root])};
    const refusal = (call) => call.then(() => "none", (error) => [error.message, error.exitCode].join(" / "));
    console.log(JSON.stringify(await (async () => { ${body} })()));`;
  const options = { cwd: p.home, env: p.env, extendEnv: false };
  const { stdout, stderr } = await execa("node", ["--input-type=module", "--eval", source], options);
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test("each function does what its command does", async ({ project }) => {
  const p = await project({ ...STAFF, files: { "tasks.toml": TASKS } });
  const found = await program(
    p,
    `const plan = await csa.plan(TASK, { cwd });
    const debate = await csa.debate("Is the plan sound?", { cwd, session: plan.session });
    const work = await csa.implement(plan.session.slice(0, 6), { prompt: "Keep it short" });
    const review = await csa.review({ session: work.session });
    const landed = await csa.land(work.session);
    const batch = await csa.batch("tasks.toml", { cwd, land: true });
    const verification = await csa.verify({ cwd, range: "HEAD~2..HEAD" });
    const trusted = await csa.verify({ cwd, range: "HEAD~2..HEAD", keys: [${JSON.stringify((await p.csa("key")).stdout)}] });
    return { exports: Object.keys(csa.default), sessions: [plan, debate, work, review, batch], landed, verification, trusted };`,
  );
  expect(found.exports.sort().join(" ")).toBe("batch debate decide implement land plan review run verify wait");
  expect(found.sessions.map(({ kind, decision }) => `${kind} ${decision}`)).toEqual(
    ["plan", "debate", "run", "review", "batch"].map((kind) => `${kind} approve`),
  );
  expect(found.landed).toEqual(JSON.parse((await p.csa("session", "result", found.landed.session, "--json")).stdout));
  expect([p.read("lib/double.sh"), p.read("added.txt")]).toEqual([MENDED, "note\n"]);
  expect(p.prompt("work", 2)).toContain("Keep it short");
  expect([found.verification.verified, found.trusted.verified]).toEqual([false, true]);
});

test("a reject is a result, and only a refusal is thrown", async ({ project }) => {
  const p = await project({ author: "say success" });
  const { rejected, discarded, refusals } = await program(
    p,
    `const rejected = await csa.run(TASK + "Input: " + "long ".repeat(200_000), { cwd, attempts: 1 });
    const refusals = await Promise.all([
      csa.land(rejected.session),
      csa.run(TASK, { cwd, done_when: ["true"] }),
      csa.run(TASK, { cwd: "nowhere" }),
      csa.run("", { cwd }),
      csa.decide(rejected.session, "approve"),
      csa.verify({ cwd, range: "HEAD..HEAD", excat: true }),
      csa.run(TASK, { cwd, signal: AbortSignal.abort(new Error("Too late")) }),
    ].map(refusal));
    return { rejected, refusals, discarded: await csa.decide(rejected.session, "reject", { reason: "No" }) };`,
  );
  expect([rejected.decision, discarded.decided_by]).toEqual(["reject", "manager"]);
  const causes = [
    /approved.* 1$/,
    /unknown key done_when.* 2$/,
    /no folder/,
    /empty/,
    /reason is missing/,
    /excat/,
    /^Too late/,
  ];
  expect(refusals).toEqual(causes.map((cause) => expect.stringMatching(cause)));
  expect(p.started()).toBe(1);
});

test("an abort cancels the session that the call started, and no other", async ({ project }) => {
  const p = await project({ author: "mend; echo Thinking; hold" });
  const { events, joined, waited, cancelled } = await program(
    p,
    `const [stop, events, held] = [new AbortController(), [], new EventTarget()];
    const onEvent = (event) => events.push(event) && event.action === "Thinking" && held.dispatchEvent(new Event("held"));
    const started = csa.run(TASK, { cwd, signal: stop.signal, onEvent });
    await new Promise((resolve) => held.addEventListener("held", resolve));
    const joining = new AbortController();
    const joined = await csa.run(TASK, { cwd, signal: joining.signal, onEvent: () => joining.abort() });
    const waited = await csa.wait(joined.session, { signal: AbortSignal.timeout(300) });
    stop.abort();
    return { events, joined, waited, cancelled: await started };`,
  );
  const { session } = cancelled;
  for (const other of [joined, waited]) expect(other).toMatchObject({ session, state: "running" });
  expect(cancelled).toMatchObject({ reasons: [{ code: "cancelled" }], changes: { files: ["lib/double.sh"] } });
  expect([events[0], events.at(-1)]).toEqual([
    { type: "started", session, joined: false },
    { type: "done", session, decision: "escalate" },
  ]);
  expect(events).toContainEqual(expect.objectContaining({ type: "progress", phase: "working", attempt: 1 }));
});

test("an argument of the wrong type is refused by name", async ({ project }) => {
  const p = await project();
  const calls = {
    "wait(1)": "session",
    'wait("a", { timeout: "5" })': "timeout",
    "land()": "session",
    'land("a", { signal: true })': "signal",
    "batch([])": "file",
    'batch("a", null)': "options",
    'implement("a", null)': "options",
    "verify()": "options",
    "verify({ file: 1 })": "file",
    "run(TASK, { cwd: 1 })": "cwd",
    'run(TASK, { cwd, onEvent: "log" })': "onEvent",
  };
  const made = Object.keys(calls).map((call) => `csa.${call}`);
  expect(await program(p, `return Promise.all([${made.join()}].map(refusal));`)).toEqual(
    Object.values(calls).map((name) => expect.stringMatching(`${name}.* / 2$`)),
  );
});
