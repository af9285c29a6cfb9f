// The session that a review judges: it stays as it is meanwhile, and then hears the outcome.

import type { Ruling } from "../../contracts/decision.ts";
import { isBlocking, lastReview } from "../../contracts/review.ts";
import { afterReview } from "../../decision/second-opinion.ts";
import { ruleOnVerdicts } from "../../decision/verdicts.ts";
import type { Decided } from "../../session/events.ts";
import { nextCommand } from "../../session/next.ts";
import { SESSION_LOCK } from "../../session/paths.ts";
import { hasStoredApproval, storeWithdrawal } from "../../session/receipt.ts";
import { Recorder } from "../../session/record.ts";
import { isDiscarded, type Session } from "../../session/session.ts";
import { close, type Turn } from "../../session/turn.ts";
import { digest } from "../../system/digest.ts";
import { type Release, tryLock, untilLocksChange } from "../../system/lock.ts";
import { reopenRepository } from "../../workspace/repository.ts";
import { batchOf } from "../land/series.ts";
import { reviewSubject } from "./material.ts";

/** Keeps the session from landing, or being followed up, ahead of the verdict. The lock's note says who holds it. */
export async function holdingJudged<T>(
  { site }: Turn,
  judged: Session | undefined,
  action: () => Promise<T>,
): Promise<T> {
  const held: Release[] = [];
  try {
    for (const id of judged ? [batchOf(judged)?.id ?? [], judged.id].flat() : []) {
      const take = (): Release | undefined => tryLock(SESSION_LOCK + id, site.session);
      held.push(take() ?? (await untilLocksChange(take, site.signal)));
    }
    return await action();
  } finally {
    for (const release of held) release();
  }
}

/** Withdraws an approval that has not landed, or gives the one that only lacked a verdict. Needs `holdingJudged`. */
export async function tellJudged(record: Recorder, id: string, subject: string, outcome: Ruling): Promise<void> {
  const blocked = outcome.reasons.some(({ code }) => code === "review_findings");
  if (!blocked && outcome.decision !== "approve") return;
  const judged = new Recorder(id);
  const { kind, landed } = judged.session;
  if (reviewSubject(judged.session) !== subject) {
    record.append({ type: "noted", note: `Session ${id} changed during the review, which does not count for it.` });
    record.append({ type: "concluded", next: `csa review ${id}` });
    return;
  }
  // Only a check of its own can give a check its receipt.
  const kinds = blocked ? ["run", "plan", "batch", "check"] : ["run", "plan", "batch"];
  const open = !landed && kinds.includes(kind) && !hasOverruled(judged.session, record.session);
  if (open && blocked && hasStoredApproval(judged.session)) {
    const withdrawal: Decided = { decision: "reject", reasons: outcome.reasons, by: "runner" };
    await storeWithdrawal(judged, await reopenRepository(judged.session), withdrawal);
  }
  const final = `Session ${id} ${landed ? "has landed already" : "is settled"}, so it stays as it is.`;
  const notes = open ? (blocked ? block : clear)(judged, record.session, outcome) : blocked ? [final] : [];
  for (const note of notes) record.append({ type: "noted", note });
  // Otherwise the review's own next command applies: it hands the findings over, or settles the split.
  if (!blocked || (open && outcome.decision !== "reject"))
    record.append({ type: "concluded", next: nextCommand(judged.session) });
}

/** A blocking verdict counts even if its review is killed, or its supervisor dies, before the others are in. */
export async function tellCutShort(record: Recorder): Promise<void> {
  const { opinion, reviews, children } = record.session;
  const subject = reviews.find(isBlocking)?.subject;
  // A fix starts only after the session has been told.
  if (!opinion?.session || subject === undefined || children.length > 0) return;
  const quorum = { reviewers: 1, consensus: "unanimous" } as const;
  await tellJudged(record, opinion.session, subject, ruleOnVerdicts(reviews, quorum));
}

/** Whether the manager has approved the work in the face of these very findings. */
function hasOverruled({ approval, reviews: known }: Session, { reviews }: Session): boolean {
  const seen = new Set(known.map(digest));
  return approval?.by === "manager" && reviews.filter(isBlocking).every((each) => seen.has(digest(each)));
}

/** Returns what the manager should know. */
function block(judged: Recorder, review: Session, outcome: Ruling): string[] {
  const { id, approval } = judged.session;
  const batch = batchOf(judged.session);
  overrule(judged, review, outcome);
  const stacked = batch?.approval !== undefined && !batch.landed;
  if (stacked) overrule(new Recorder(batch.id), { id: review.id, reviews: [] }, outcome);
  return [
    ...(approval ? [`The approval of session ${id} is withdrawn.`] : []),
    ...(stacked ? [`Its batch ${batch.id} cannot land either.`] : []),
  ];
}

function clear(judged: Recorder, review: Session, outcome: Ruling): string[] {
  const { id, approval, ruling } = judged.session;
  if (approval) return [];
  // Findings that a majority outvoted must not stand against the next attempt.
  overrule(judged, { id: review.id, reviews: review.reviews.filter((each) => !isBlocking(each)) }, outcome);
  return judged.session.approval
    ? [`This approves session ${id}, which lacked only a clean review.`]
    : [`Session ${id} is still not approved (${ruling?.reasons[0]?.code}).`];
}

function overrule(judged: Recorder, { id, reviews }: Pick<Session, "id" | "reviews">, outcome: Ruling): void {
  const { kind, ruling: before, approval, reviews: known } = judged.session;
  if (!before || isDiscarded(judged.session)) return;
  const revised = kind === "plan" && !known.some((each) => isBlocking(each) && each.subject === reviews[0]?.subject);
  const after = afterReview({ kind, ruling: before, approved: approval !== undefined, revised }, outcome);
  if (!after) return;
  const ruling: Decided = { ...after, by: "runner" };
  // First, so that a crash in between leaves nothing that can land.
  if (approval) judged.append({ type: "withdrawn", review: id });
  const standing = new Set(lastReview(known).map(digest));
  const added = reviews.filter((each) => !standing.has(digest(each)));
  for (const review of added) judged.append({ type: "reviewed", review });
  if (ruling.decision === "approve") judged.append({ type: "approved", ruling });
  close(judged, ruling);
}
