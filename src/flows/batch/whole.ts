import type { Reason } from "../../contracts/decision.ts";
import type { Work } from "../../contracts/evidence.ts";
import { standingFindings } from "../../contracts/review.ts";
import { failures } from "../../decision/failures.ts";
import { ruleOnVerdicts } from "../../decision/verdicts.ts";
import { measure } from "../../evidence/measure.ts";
import type { Turn } from "../../session/turn.ts";
import { allCriteria } from "../criteria.ts";
import { recordEvidence, subjectOf } from "../evidence.ts";
import { review } from "../review/review.ts";

/** What is wrong with the work of all the tasks together: by the batch's own DONE WHEN, or by a review of the batch. */
export async function checkWhole(turn: Turn): Promise<Reason[]> {
  const { session } = turn.record;
  const reasonsToReview = [
    ...(allCriteria(session).length > 0 ? ["a criterion needs judging"] : []),
    ...(standingFindings(session.reviews).length > 0 ? ["the last review had blocking findings"] : []),
  ];
  // A child's criteria join the review of its parent.
  const triggers = session.depth === 1 ? reasonsToReview : [];
  if (session.task.doneWhen.length === 0 && triggers.length === 0) return [];
  // The hooks and the gate have passed on this tree already.
  const evidence = await measure(turn.site, { ...subjectOf(session, session.work as Work), layer1: false });
  await recordEvidence(turn, { evidence, triggers });
  const failed = failures(evidence);
  if (failed.length > 0 || triggers.length === 0) return failed;
  const { reviews, reviewProblem, stopped } = await review(turn);
  return stopped ? [stopped] : ruleOnVerdicts(reviews, { reviewers: 1, consensus: "unanimous" }, reviewProblem).reasons;
}
