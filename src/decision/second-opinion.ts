// What a stand-alone review does to the session that it judged.

import type { Ruling } from "../contracts/decision.ts";
import type { Kind } from "../contracts/task.ts";

export interface Judged {
  kind: Kind;
  /** How the session ended. */
  ruling: Ruling;
  /** Whether its work may land, which it also may after a landing that failed. */
  approved: boolean;
  /** Whether it is a plan that was edited after the review that blocked it. */
  revised: boolean;
}

/** The session's new ruling, or undefined if it stays as it is. */
export function afterReview({ kind, ruling, approved, revised }: Judged, review: Ruling): Ruling | undefined {
  const others = approved ? [] : ruling.reasons.filter(({ code }) => !code.startsWith("review_"));
  if (review.decision === "approve") {
    // The rules reach a review last, so nothing else stood in the way. But a batch's reasons are those of its tasks.
    const onlyReview = !approved && others.length === 0 && kind !== "batch";
    // Findings on the same work are not outvoted by asking again.
    const lifted = revised || ruling.reasons.every(({ code }) => code === "review_unavailable");
    return onlyReview && lifted ? review : undefined;
  }
  if (!review.reasons.some(({ code }) => code === "review_findings")) return undefined;
  return others.length === 0 ? review : { decision: ruling.decision, reasons: [...others, ...review.reasons] };
}
