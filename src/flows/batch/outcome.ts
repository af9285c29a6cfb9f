// What a task's session means for its batch, wherever it ran.

import type { Reason } from "../../contracts/decision.ts";
import { Recorder } from "../../session/record.ts";
import { hasChange, type Session } from "../../session/session.ts";
import { close, withClaim } from "../../session/turn.ts";
import type { Checkout } from "../../system/git.ts";
import { head, oneLine } from "../../system/text.ts";
import { isAncestor } from "../../workspace/objects.ts";

/** Whether it has a change that has not landed in the history of this commit. */
export async function hasChangeFor(at: Checkout, session: Session, commit: string): Promise<boolean> {
  const { landed } = session;
  if (landed?.as !== "commit") return hasChange(session);
  return !(await isAncestor(at, landed.commit, commit));
}

/** Takes back the approval of a change that the stack has refused. */
export function withdraw(id: string, reasons: Reason[]): Promise<void> {
  return withClaim(id, () => close(new Recorder(id), { decision: "reject", reasons, by: "runner" }));
}

/** What the manager has to know of a task that was not approved. */
export function troubleOf({ ruling, accepted }: Session): Reason | undefined {
  const [reason] = ruling?.reasons ?? [];
  const questions = reason?.code === "needs_clarification" ? accepted?.report.clarification?.questions : undefined;
  return reason && { code: reason.code, message: head(oneLine(questions?.join(" ") ?? reason.message), 1000) };
}
