// `csa land` and `csa decide` on a review or a debate.

import type { Reason } from "../../contracts/decision.ts";
import { findSession, type Recorder } from "../../session/record.ts";
import type { Session } from "../../session/session.ts";
import { close } from "../../session/turn.ts";
import { UserError } from "../../system/errors.ts";

export function nothingToLand({ id, kind, opinion }: Session): UserError {
  const work = opinion?.fix?.session ?? opinion?.session;
  const fix = work ? `The work is that of session ${work}: \`csa land ${work}\`.` : "It changed no file.";
  return new UserError(`Session ${id} is a ${kind}, and has nothing to land.`, fix, 1);
}

/** Records the manager's answer. Where a review stands for work that may yet land, the decision belongs there. */
export function settleOpinion(record: Recorder, decision: "approve" | "reject", stated: Reason): undefined {
  const { id, kind, opinion, ruling } = record.session;
  const work = opinion?.fix?.session ?? (kind === "review" && opinion?.session);
  const worked = work ? findSession(work) : undefined;
  if (worked && !worked.landed) {
    const fix = `Decide on the work itself: \`csa decide ${work} ${decision} --reason "<why>"\`.`;
    throw new UserError(`Session ${id} is a review, and the work is that of session ${work}.`, fix, 1);
  }
  const earlier = (ruling?.reasons ?? []).filter(({ code }) => code !== "manager_decision");
  close(record, { decision, reasons: [stated, ...earlier], by: "manager" });
  return undefined;
}
