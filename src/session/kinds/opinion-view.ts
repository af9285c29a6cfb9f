// How a review or a debate shows in the JSON, in result.toml and in the next command.
import { lastWords } from "../../contracts/debate.ts";
import type { SessionJson } from "../../contracts/session-json.ts";
import { mapStrings } from "../../system/json.ts";
import { count, head, printable } from "../../system/text.ts";
import type { Session } from "../session.ts";

const MAX_TEXT_BYTES = 4000;
const MAX_ITEMS = 50;

/** The fields that differ from those of a run. */
export function viewOpinion({ kind, opinion, reviews }: Session): Partial<SessionJson> {
  if (!opinion) return {};
  const { scope, session, mode, claims, fix, change, statements } = opinion;
  const bounded = <Value>(value: Value): Value => mapStrings(value, (text) => head(printable(text), MAX_TEXT_BYTES));
  if (kind === "review") {
    const told = reviews.map(({ verdict, tool }) => `${verdict} by ${tool}`);
    return {
      summary: told.length > 0 ? `${told.join(", ")}, on ${scope}` : null,
      what_was_done: told.length > 0 ? `Reviewed ${scope}.` : null,
      changes: { files: change.files, added: change.added, removed: change.removed },
      review: bounded({
        scope,
        session,
        mode,
        claims: claims && { ...claims, risks: claims.risks.slice(0, MAX_ITEMS) },
        fix,
      }),
    };
  }
  const last = lastWords(statements);
  const rounds = statements.at(-1)?.round ?? 0;
  return {
    summary: last.map(({ verdict, tool }) => `${verdict} by ${tool}`).join(", ") || null,
    what_was_done: rounds > 0 ? `Debated for ${count(rounds, "round")}.` : null,
    debate: bounded({
      session,
      rounds,
      same_family: last.length === 2 && last[0]?.family === last[1]?.family,
      positions: last.map(({ tool, family, verdict, keyPoints }) => {
        return { tool, family, verdict, key_points: keyPoints.slice(0, MAX_ITEMS) };
      }),
    }),
  };
}

/** The tables of result.toml that differ from those of a run. */
export function opinionTables({ review, reviews, debate, decision, reasons, artifacts }: SessionJson): object {
  if (debate) {
    const [verdict, ...others] = new Set(debate.positions.map((position) => position.verdict));
    const agreed = debate.positions.length === 2 && others.length === 0;
    const { rounds, positions } = debate;
    return { review: undefined, debate: { verdict: agreed ? verdict : undefined, rounds, positions } };
  }
  if (!review) return {};
  const blocked = review.fix !== null || reasons.some(({ code }) => code === "review_findings");
  const verdict = blocked ? "HAS_ISSUES" : decision === "approve" && reasons.length === 0 ? "CLEAN" : undefined;
  return {
    review: {
      author_tool: review.claims?.tool,
      reviewer_tool: [...new Set(reviews.map(({ tool }) => tool))].join(", "),
      verdict,
      fix_session: review.fix?.session,
      findings: reviews.flatMap(({ findings }) => findings),
    },
    artifacts: { review_result: verdict, paths: artifacts },
  };
}

export function nextAfterOpinion({ id, opinion, ruling, depth }: Session): string {
  if (opinion?.next) return opinion.next;
  const code = ruling?.reasons[0]?.code;
  if (!opinion || !code || code === "manager_decision" || code === "debate_rejected") return "csa session list";
  if (code === "review_findings") return `${opinion.command} --fix`;
  if (code !== "review_split" && code !== "debate_unsettled") return opinion.command;
  return depth > 1 ? `csa session artifacts ${id}` : `csa decide ${id} <approve|reject> --reason "<why>"`;
}
