// Sessions on record that never ran, for tests of what reads records.
import fs from "node:fs";
import path from "node:path";

const START = Date.parse("2026-03-01T10:00:00Z");
const CHANGE = { files: ["a.js"], added: 1, removed: 0, binary: [] };
const WORK = { commit: "c".repeat(40), tree: "t", change: CHANGE };
const CONFIG = { run: {}, review: {}, roles: {}, tools: {} };

/** Events a second apart. One with `after` comes that many seconds after the one before. */
export function recordOf({ id = "s1", parent = null, root = "/project", title = "A task", kind, start = 0 }, events) {
  const task = { tools: [], config: CONFIG, doneWhen: [], start: { base: "b".repeat(40) } };
  const supervisor = { pid: 1, started: "never" };
  let time = START + start * 1000;
  return [
    { type: "opened", version: 1, id, parent, depth: 1, root, folder: "", title, after: 0 },
    { type: "dispatched", kind, supervisor, confinement: "none", task, file: "packet-1.md", after: 0 },
    ...events.flat(),
  ].map(({ after = 1, ...event }) => {
    time += after * 1000;
    return { ...event, at: new Date(time).toISOString() };
  });
}

/** Returns the record's path. */
export function writeRecord(home, about, events) {
  const file = path.join(home, ".local/state/csa-runner/sessions", about.id, "record.jsonl");
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const lines = recordOf(about, events).map((event) => `${JSON.stringify(event)}\n`);
  fs.writeFileSync(file, lines.join(""));
  return file;
}

/** With `status: null` it leaves no report. `found` is what its evidence has that is not clean. */
export function attempt({ tool = "acme", model, status = "success", seconds = 10, cost, questions, found } = {}) {
  const report = { result: { status, summary: "Did it" }, clarification: questions && { questions } };
  const ended = { accepted: status ? { report } : undefined, model, usage: { cost_usd: cost }, artifacts: [] };
  const evidence = { work: WORK, outOfScope: [], hooks: "none", checks: [], falseClaims: [], ...found };
  return [
    { type: "attempt_started", choice: { tool }, slot: "" },
    { type: "attempt_ended", ...ended, after: seconds },
    { type: "saved", snapshot: WORK, commits: [], setAside: [] },
    ...(status === "success" ? [{ type: "measured", evidence, triggers: [] }] : []),
  ];
}

export function reviewed(...severities) {
  const findings = severities.map((severity) => ({ severity, summary: "Off by one" }));
  const verdict = findings.length > 0 ? "HAS_ISSUES" : "CLEAN";
  return { type: "reviewed", review: { tool: "critic", tree: "t", subject: "s", verdict, findings } };
}

export function closed(decision, code, by = "runner") {
  return { type: "closed", ruling: { decision, reasons: code ? [{ code, message: "Because." }] : [], by } };
}

export const APPROVED = { ...closed("approve"), type: "approved" };
