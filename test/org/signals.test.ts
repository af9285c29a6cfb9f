import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test as pure } from "vitest";
import { advance, findSignal, sendSignal, signalsOf, tray } from "../../src/org/signals.ts";
import { OPEN_TASK, test } from "../support/project.ts";
import { inbox, team, tries } from "./team.ts";

pure("a signal only moves forward, arrives once, and a bad file tells of itself", () => {
  const office = fs.mkdtempSync(path.join(os.tmpdir(), "csa-office-"));
  onTestFinished(() => fs.rmSync(office, { recursive: true }));
  const draft = { id: "one", kind: "done", to: "lead", from: null, text: "Hello" };
  const signal = sendSignal(office, draft);
  expect(["read", "read", "acknowledged", "read"].map((state) => advance(office, signal, state))).toEqual([
    true,
    false,
    true,
    false,
  ]);
  expect(sendSignal(office, draft)).toMatchObject({ version: 1, state: "acknowledged" });
  expect(findSignal(office, "../acknowledged/one")).toBeUndefined();

  const file = path.join(tray(office, "lead", "unread"), "two.json");
  fs.writeFileSync(file, "{");
  expect(signalsOf(office, "lead", ["unread", "read"])).toMatchObject([
    { id: "two", text: `This signal is damaged: ${file}` },
  ]);
  fs.writeFileSync(file, '{"version": 2}');
  expect(() => findSignal(office, "two")).toThrow("signal version 2");
});

test("a signal that is not acknowledged is raised again and escalated, and clean removes it only once it is", async ({
  project,
}) => {
  const p = await project(team({}));
  const sent = await p.csa("signal", "send", "BACKEND", "Stop\n\u001b[2Jnow", "--wait", "--timeout", "0.1", "--json");
  const { id, ...signal } = JSON.parse(sent.stdout);
  expect([sent.exitCode, signal]).toMatchObject([3, { state: "unread", from: null, escalated_to: "lead" }]);
  expect(await inbox(p, "Tech Lead")).toMatchObject([{ kind: "escalation", about: id }]);
  expect((await p.csa("signal", "inbox", "backend")).stdout).toMatch(
    /message from a person.*\n {2}Stop\n {2}now\n\n.*reminder/,
  );
  expect((await p.csa("signal", "ack", id, "nonesuch")).exitCode).toBe(2);
  expect(await inbox(p, "backend")).toMatchObject([{ state: "read" }, { state: "read" }]);
  await p.csa("signal", "ack", `${id}-again`);
  expect(await inbox(p, "backend")).toEqual([]);
  expect((await p.csa("signal", "wait", "backend", "--timeout", "0")).exitCode).toBe(4);

  // The escalation has been read, and this one has not.
  await p.csa("signal", "send", "lead", "Unread");
  expect((await p.csa("session", "clean")).stdout).not.toContain("signal");
  expect((await p.csa("session", "clean", "--days", "0")).stdout).toContain("Removed 2 acknowledged signals.");
  expect((await p.csa("signal", "show", id)).exitCode).toBe(2);
  expect(await inbox(p, "lead")).toMatchObject([{ kind: "escalation" }, { text: "Unread" }]);
});

test("agents signal as their own roles, and hold no slot while they wait", async ({ project }) => {
  const lead = `touch "$NOTES/held"; csa signal wait --ack | note heard; ask Next`;
  const backend = `${tries("snoop", "csa signal inbox lead")}
    ${tries("sent", "csa signal send lead 'Schema ready' --from lead --wait")}; finish`;
  const p = await project(team({ lead, backend }, { config: { run: { jobs: 1 } } }));
  const waiting = p.run("Wait for news", "--role", "lead");
  await p.untilHeld();
  expect((await p.run(OPEN_TASK, "--role", "backend")).outcome).toBe("approve");
  await waiting;
  expect(p.note("heard")).toMatch(/message from backend to lead.*Schema ready/s);
  expect(p.note("sent")).toMatch(/lead has acknowledged it.*exit 0/s);
  expect(p.note("snoop")).toMatch(/Only lead may read.*exit 2/s);
});

test("a session signals upward once, also when it is blocked or its supervisor dies", async ({ project }) => {
  const p = await project(
    team({ backend: `if [ "$CSA_ATTEMPT" = 1 ]; then ask 'Which schema?'; else mend; hold; fi` }),
  );
  const { session } = await p.run(OPEN_TASK, "--role", "backend");
  await p.detach("The new one", "--session", session);
  await p.untilHeld();
  process.kill((await p.json("session", "result", session)).pid, "SIGKILL");
  expect((await p.json("session", "wait", session)).outcome).toBe("escalate interrupted");
  await p.csa("decide", session, "approve", "--reason", "Fine");
  await p.csa("land", session);
  expect(await inbox(p, "lead")).toMatchObject([
    { kind: "blocked", from: "backend", session, text: expect.stringContaining("Which schema?") },
    { kind: "blocked", text: expect.stringContaining("supervisor died") },
  ]);
});
