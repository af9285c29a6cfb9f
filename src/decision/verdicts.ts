// What the verdicts of one or several reviewers add up to.
import type { Reason, Ruling } from "../contracts/decision.ts";
import { blocks, describeFinding, isBlocking, type Review } from "../contracts/review.ts";
import { count, head } from "../system/text.ts";

export interface Quorum {
  reviewers: number;
  consensus: "unanimous" | "majority";
}

/** `problem` says why there are fewer verdicts than reviewers. A missing verdict never counts towards approval. */
export function ruleOnVerdicts(reviews: readonly Review[], quorum: Quorum, problem = ""): Ruling {
  const seats = Math.max(quorum.reviewers, reviews.length);
  const blocking = reviews.filter(isBlocking).length;
  const clearing = reviews.length - blocking;
  const majority = quorum.consensus === "majority";
  if (majority ? clearing > seats / 2 : clearing === seats) return { decision: "approve", reasons: [] };
  if (majority ? blocking > seats / 2 : blocking > 0 && clearing === 0)
    return { decision: "reject", reasons: blockingFindings(reviews) };
  if (blocking > 0 && clearing > 0) return split(reviews);
  const tally = seats > 1 ? `${reviews.length} of ${count(seats, "reviewer")} gave a verdict. ` : "";
  const missing: Reason = { code: "review_unavailable", message: `${tally}${problem}`.trim() };
  return { decision: "escalate", reasons: [missing, ...blockingFindings(reviews)] };
}

/** Fresh verdicts have to stand on their own, and to agree with those that were kept. */
export function ruleOnFresh(kept: readonly Review[], fresh: readonly Review[], quorum: Quorum, problem = ""): Ruling {
  const ruling = ruleOnVerdicts(fresh, quorum, problem);
  if (kept.length === 0 || ruling.decision === "escalate") return ruling;
  const all = [...kept, ...fresh];
  const agree = ruleOnVerdicts(kept, { ...quorum, reviewers: 1 }).decision === ruling.decision;
  return agree ? ruleOnVerdicts(all, quorum) : split(all, "The fresh review contradicts the kept one");
}

export function blockingFindings(reviews: readonly Review[]): Reason[] {
  const lines = new Set(reviews.flatMap(({ findings }) => findings.filter(blocks).map(describeFinding)));
  return lines.size > 0 ? [{ code: "review_findings", message: head([...lines].join("\n"), 30_000) }] : [];
}

export function disagreement(reviews: readonly Review[], opening = "The reviewers disagree"): Reason[] {
  if (new Set(reviews.map(isBlocking)).size < 2) return [];
  const told = reviews.map((review) => `${review.tool} ${isBlocking(review) ? "blocks" : "clears"} it`);
  return [{ code: "review_split", message: `${opening}: ${told.join(", ")}.` }];
}

function split(reviews: readonly Review[], opening?: string): Ruling {
  return { decision: "escalate", reasons: [...disagreement(reviews, opening), ...blockingFindings(reviews)] };
}
