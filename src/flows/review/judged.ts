// The session that a review judges: it stays as it is meanwhile, and then hears the outcome.
import fs from "node:fs";
import type { Ruling } from "../../contracts/decision.ts";
import { isBlocking, type Review } from "../../contracts/review.ts";
import { afterReview } from "../../decision/second-opinion.ts";
import type { Decided } from "../../session/events.ts";
import { nextCommand } from "../../session/next.ts";
import { recordFile, SESSION_LOCK } from "../../session/paths.ts";
import { Recorder, readSession } from "../../session/record.ts";
import { isDiscarded, type Session } from "../../session/session.ts";
import { close, type Turn } from "../../session/turn.ts";
import { type Release, tryLock, untilLocksChange } from "../../system/lock.ts";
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
export function tellJudged({ record }: Turn, { id }: Session, subject: string, outcome: Ruling): void {
  const note = (text: string): void => record.append({ type: "noted", note: text });
  const judged = new Recorder(id);
  const before = judged.session;
  const blocked = outcome.reasons.some(({ code }) => code === "review_findings");
  if (!blocked && outcome.decision !== "approve") return;
  let next: string | undefined;
  if (reviewSubject(before) !== subject) {
    note(`Session ${id} changed during the review, which therefore does not count for it.`);
    next = `csa review ${id}`;
  } else if (before.landed || !["run", "plan", "batch"].includes(before.kind)) {
    if (blocked) note(`Session ${id} ${before.landed ? "has landed already" : "is settled"}, so it stays as it is.`);
    if (blocked) return;
  } else {
    // Those that a majority outvoted must not stand against the next attempt.
    const reviews = record.session.reviews.filter((review) => blocked || !isBlocking(review));
    const ruling = overrule(judged, record.session.id, reviews, outcome);
    if (ruling?.decision === "approve") note(`This approves session ${id}, which lacked only a clean review.`);
    else if (ruling && before.approval) note(`The approval of session ${id} is withdrawn.`);
    else if (!judged.session.approval && !blocked)
      note(`Session ${id} is still not approved (${before.ruling?.reasons[0]?.code}).`);
    const batch = blocked ? batchOf(before) : undefined;
    if (batch?.approval && !batch.landed && overrule(new Recorder(batch.id), record.session.id, [], outcome))
      note(`So is that of its batch ${batch.id}.`);
    // The review's own next command hands the findings over.
    if (outcome.decision === "reject" && before.kind !== "batch") return;
  }
  record.append({ type: "concluded", next: next ?? nextCommand(judged.session) });
}

function overrule(judged: Recorder, by: string, reviews: Review[], outcome: Ruling): Ruling | undefined {
  const { session } = judged;
  if (!session.ruling || isDiscarded(session)) return undefined;
  const revised =
    session.kind === "plan" &&
    !session.reviews.some((review) => isBlocking(review) && review.subject === reviews[0]?.subject);
  const after = afterReview(
    { kind: session.kind, ruling: session.ruling, approved: session.approval !== undefined, revised },
    outcome,
  );
  if (!after) return undefined;
  const ruling: Decided = { ...after, by: "runner" };
  // First, so that a crash in between leaves nothing that can land.
  if (ruling.decision !== "approve" && session.approval) judged.append({ type: "withdrawn", review: by });
  // The last verdict is the one that stands.
  for (const review of reviews.toSorted((one, other) => Number(isBlocking(one)) - Number(isBlocking(other))))
    judged.append({ type: "reviewed", review });
  if (ruling.decision === "approve") judged.append({ type: "approved", ruling });
  close(judged, ruling);
  return ruling;
}

/** A task's commit also lands with its batch. */
export function batchOf({ parent, depth }: Session): Session | undefined {
  const above = parent && fs.existsSync(recordFile(parent)) ? readSession(parent) : undefined;
  return above?.kind === "batch" && above.depth === depth ? above : undefined;
}
