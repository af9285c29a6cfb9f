// The brief of a review or a debate, which change nothing and so have no checks and nothing to land.

import { describeFinding } from "../contracts/review.ts";
import type { SessionJson } from "../contracts/session-json.ts";
import { SEVERITIES } from "../contracts/severity.ts";
import { count, some } from "../system/text.ts";
import type { Line, Telling } from "./line.ts";

export function tellOfOpinion(session: SessionJson): Telling {
  const { debate, reviews, notes, artifacts, result_path } = session;
  return {
    outcome: outcome(session),
    facts: [debate ? count(debate.rounds, "round") : count(reviews.length, "verdict")],
    lines: [
      ...(debate ? debateLines(session, debate) : reviewLines(session)),
      { label: "Notes", text: notes.join(" "), weight: 5 },
      { label: debate ? "Transcript" : "Details", text: artifacts.join(", "), weight: 6 },
      { label: "Result", text: result_path, weight: 4 },
    ],
  };
}

function outcome({ kind, review }: SessionJson): string {
  if (!review?.fix) return `${kind} only`;
  const { session, decision, landed } = review.fix;
  if (decision !== "approve") return `not fixed by session ${session}`;
  return `fixed by session ${session}, ${landed ? "landed" : "not landed"}`;
}

function reviewLines({ review, reviews, reasons, changes }: SessionJson): Line[] {
  const { claims, scope, mode } = review ?? {};
  const size = `, ${count(changes.files.length, "file")}, +${changes.added} -${changes.removed}: ${some(changes.files, 5)}`;
  const findings = reviews
    .flatMap((each) => each.findings)
    .sort((one, other) => SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity));
  const listed = [...new Set(findings.map(describeFinding))];
  // The findings have a line of their own, unless they are those of the fix.
  const why = reasons.map(({ code, message }) =>
    code === "review_findings" && !review?.fix ? code : `${code}: ${message}`,
  );
  const risks = claims?.risks.length ? ` Risks: ${claims.risks.join("; ")}` : "";
  return [
    { label: "Why", text: why.join(" | "), weight: 5 },
    {
      label: mode === "security" ? "Reviewed for security" : "Reviewed",
      text: scope ? scope + (changes.files.length > 0 ? size : "") : "",
      weight: 3,
    },
    { label: "Verdicts", text: reviews.map(describeVerdict).join("; "), weight: 3 },
    { label: `Findings (${listed.length})`, text: listed.join(" | "), weight: 10 },
    {
      label: "The author claims",
      text: claims ? `${claims.summary} / ${claims.what_was_done ?? ""}${risks}` : "",
      weight: 4,
    },
  ];
}

function debateLines({ reasons, title }: SessionJson, debate: NonNullable<SessionJson["debate"]>): Line[] {
  // The key points that follow a reason's first line have lines of their own.
  const why = reasons.map(
    ({ code, message }) => `${code}: ${code.startsWith("debate_") ? message.split("\n")[0] : message}`,
  );
  const family = debate.same_family ? "Both are of one model family, so they may share a blind spot." : "";
  return [
    { label: "Why", text: why.join(" | "), weight: 4 },
    { label: debate.session ? `Question on session ${debate.session}` : "Question", text: title, weight: 3 },
    ...debate.positions.map(({ tool, verdict, key_points }) => {
      return { label: verdict, text: `(${tool}) ${key_points.join(" | ")}`, weight: 8 };
    }),
    { label: "Debaters", text: family, weight: 4 },
  ];
}

export function describeVerdict({ verdict, tool, same_family, findings }: SessionJson["reviews"][number]): string {
  const family = same_family === null ? "" : ` (${same_family ? "the author's" : "another"} model family)`;
  return `${verdict} by ${tool}${family}${findings.length > 0 ? `, ${count(findings.length, "finding")}` : ""}`;
}
