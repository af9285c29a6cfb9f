import type { SessionJson } from "../contracts/session-json.ts";
import { count, ends, head, oneLine, some } from "../system/text.ts";
import { tellOfBatch, tellOfPlan } from "./batch-brief.ts";
import type { Line, Telling } from "./line.ts";
import { describeVerdict, tellOfOpinion } from "./opinion-brief.ts";
import { tellOfPullRequest } from "./pull-request-brief.ts";

const BRIEF_BYTES = 1500;

/** What the manager reads: at most `BRIEF_BYTES`, with a final line feed. */
export function brief(session: SessionJson): string {
  const telling = tell(session);
  const first = head(headline(session, telling), 200);
  const last = head(`Next: ${session.next}`, 500);
  const lines = (session.state === "done" ? telling.lines : []).filter(({ text }) => text !== "");
  const room = BRIEF_BYTES - Buffer.byteLength(`${first}\n${last}\n`);
  return `${[first, ...fit(lines, room), last].join("\n")}\n`;
}

/** What follows the decision in the brief's first line, such as `not landed` or `plan ready`. */
export function outcomeOf(session: SessionJson): string {
  return tell(session).outcome;
}

function tell(session: SessionJson): Telling {
  if (session.kind === "pr") return tellOfPullRequest(session);
  if (session.kind === "batch") return tellOfBatch(session, tellOfWork(session));
  if (session.kind === "check") return tellOfCheck(session);
  if (session.kind === "plan") return tellOfPlan(session, tellOfWork(session));
  return session.kind === "review" || session.kind === "debate" ? tellOfOpinion(session) : tellOfWork(session);
}

function headline({ session, state, decision, decided_by, usage }: SessionJson, telling: Telling): string {
  const cost = usage.cost_usd === undefined ? [] : [`$${usage.cost_usd.toFixed(2)}`];
  const tokens = (usage.input_tokens ?? 0) + (usage.output_tokens ?? 0);
  const facts = [...telling.facts, ...(tokens > 0 ? [count(tokens, "token")] : []), ...cost].join(", ");
  if (!decision) return `${state.toUpperCase()}. Session ${session} (${facts}).`;
  return `${decision.toUpperCase()}${decided_by === "manager" ? " by the manager" : ""}, ${telling.outcome}. Session ${session} (${facts}).`;
}

function tellOfWork(session: SessionJson): Telling {
  const { landed, landed_as, commit, changes, role, tool, attempts } = session;
  const notLanded = changes.files.length > 0 ? "not landed" : "nothing to land";
  return {
    outcome: landed ? `landed as ${landed_as === "commit" ? commit?.slice(0, 10) : "uncommitted edits"}` : notLanded,
    facts: [...(role ? [`role ${role}`] : []), oneLine(tool), count(attempts, "attempt")],
    lines: body(session),
  };
}

function tellOfCheck(session: SessionJson): Telling {
  const stored = session.decision === "approve" && session.receipt_path !== null;
  return { outcome: `nothing to land${stored ? ", receipt signed" : ""}`, facts: ["check"], lines: body(session) };
}

function body(session: SessionJson): Line[] {
  const { reasons, questions, changes, reviews } = session;
  const why = reasons.map(({ code, message }) => `${code}: ${message}`);
  const size = `${count(changes.files.length, "file")}, +${changes.added} -${changes.removed}`;
  return [
    { label: "Why", text: why.join(" | "), weight: 6, cut: ends },
    { label: "Questions", text: questions.map((question, index) => `(${index + 1}) ${question}`).join(" "), weight: 8 },
    { label: "Summary", text: session.summary ?? "", weight: 2 },
    { label: "Done", text: session.what_was_done ?? "", weight: 2 },
    { label: "Risks", text: session.risks.join("; "), weight: 2 },
    { label: "Change", text: changes.files.length > 0 ? `${size}: ${some(changes.files)}` : "", weight: 1 },
    { label: "Checks", text: checks(session), weight: 2 },
    { label: "Edited checks", text: editedChecks(session), weight: 4 },
    { label: "Review", text: reviews.map(describeVerdict).join("; "), weight: 2 },
    { label: "Artifacts", text: some(session.artifacts, 3), weight: 3 },
    { label: "Notes", text: session.notes.join(" "), weight: 2 },
    { label: "Result", text: session.result_path, weight: 4 },
  ];
}

function checks(session: SessionJson): string {
  const passed = session.checks.filter((check) => check.passed);
  const proofs = passed.filter((check) => check.passed_on_base === false).length;
  const tally = `${passed.length} of ${session.checks.length} passed${proofs > 0 ? ` (${proofs} failed before the change)` : ""}.`;
  return [
    session.checks.some(({ kind }) => kind === "command") ? "" : "No command checked this work.",
    session.checks.length > 0 ? tally : "",
    session.hooks === "passed" ? "Hooks passed." : "",
    session.confinement === "none" ? "Ran unconfined." : "",
  ].join(" ");
}

function editedChecks({ original_checks: original }: SessionJson): string {
  if (!original) return "";
  const files = some(original.files, 3);
  if (original.failed.length === 0) return `It also passes without its edits to ${files}.`;
  return `It passes only with its own edits to ${files}. Without them, this fails: ${some(original.failed, 3)}`;
}

/** Shares the room out by weight. What a short line leaves over goes to the longer ones. */
function fit(lines: Line[], bytes: number): string[] {
  const texts = lines.map(({ label, text }) => `${label}: ${oneLine(text)}`);
  const need = (index: number): number => (Buffer.byteLength(texts[index] ?? "") + 1) / (lines[index]?.weight ?? 1);
  let [room, weights] = [bytes, lines.reduce((sum, { weight }) => sum + weight, 0)];
  for (const [index, { weight, cut = head }] of [...lines.entries()].sort(
    ([one], [other]) => need(one) - need(other),
  )) {
    const text = cut(texts[index] ?? "", Math.floor((room * weight) / weights) - 1);
    texts[index] = text;
    room -= Buffer.byteLength(text) + 1;
    weights -= weight;
  }
  return texts;
}
