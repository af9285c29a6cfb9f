// The briefs of a batch and of a plan, made from that of a run.
import type { Decision } from "../contracts/decision.ts";
import type { SessionJson } from "../contracts/session-json.ts";
import { count, head, oneLine, some } from "../system/text.ts";
import type { Line, Telling } from "./line.ts";

const MOST_TOLD = 5;

export function tellOfBatch({ tasks = [], reasons, checks, confinement }: SessionJson, run: Telling): Telling {
  const named = (wanted: (decision: Decision | null) => boolean): string[] =>
    tasks.filter(({ decision }) => wanted(decision)).map(({ name }) => oneLine(name));
  const failed = named((decision) => decision !== null && decision !== "approve");
  const unstarted = named((decision) => decision === null);
  const told = reasons.slice(0, MOST_TOLD).map(({ code, message }) => oneLine(`${code}: ${message}`));
  const share = (text: string, bytes: number): string => {
    const each = told.map((reason) => head(reason, Math.floor(bytes / told.length) - 5));
    return head(Buffer.byteLength(text) <= bytes ? text : `Why: ${each.join(" | ")}`, bytes);
  };
  const answer =
    'Follow a task up with `csa run --session ID "TEXT"`. A rerun of the batch pays only for what is left.';
  return {
    outcome: run.outcome,
    facts: [
      `${tasks.length - failed.length - unstarted.length} of ${count(tasks.length, "task")} approved`,
      ...(confinement === "none" ? ["unconfined"] : []),
    ],
    lines: [
      { label: "Why", text: told.join(" | "), weight: 14, cut: share },
      { label: "Not approved", text: some(failed), weight: 2 },
      { label: "Never ran", text: some(unstarted), weight: 1 },
      {
        label: "To go on",
        text: tasks.some(({ session, decision }) => session && decision && decision !== "approve") ? answer : "",
        weight: 3,
      },
      ...linesOf(run, [
        "Change",
        ...(checks.some(({ kind }) => kind === "command") ? ["Checks"] : []),
        "Review",
        "Notes",
        "Result",
      ]),
    ],
  };
}

export function tellOfPlan({ session, decision, todo_path = "", planned }: SessionJson, run: Telling): Telling {
  const { tasks = 0, commands = [] } = planned ?? {};
  const rest = ` \`csa implement ${session} --dry-run\` shows all ${commands.length}.`;
  const cut = (text: string, bytes: number): string =>
    Buffer.byteLength(text) <= bytes ? text : head(text, bytes - rest.length) + rest;
  return {
    ...run,
    outcome: decision === "approve" ? "plan ready" : "plan not ready",
    lines: [
      ...linesOf(run, ["Why", "Questions", "Summary", "Done", "Risks"]),
      {
        label: "Plan",
        text: todo_path && todo_path + (tasks > 0 ? `, and ${count(tasks, "task")} in tasks.toml` : ""),
        weight: 6,
      },
      { label: "Would run", text: commands.map((command) => `\`${command}\``).join(", "), weight: 8, cut },
      ...linesOf(run, ["Review", "Notes", "Result"]),
    ],
  };
}

function linesOf({ lines }: Telling, labels: string[]): Line[] {
  return lines.filter(({ label }) => labels.includes(label));
}
