// What a session lands: its one commit, or a batch's stack of them.
import fs from "node:fs";
import type { Layer } from "../../contracts/evidence.ts";
import { standingFindings } from "../../contracts/review.ts";
import { recordFile, SESSION_LOCK } from "../../session/paths.ts";
import { findSession, Recorder } from "../../session/record.ts";
import { writeResult } from "../../session/result.ts";
import { awaitsLanding, type Session } from "../../session/session.ts";
import { lockNote, tryLock } from "../../system/lock.ts";
import { ownLayer } from "./stacker.ts";

export function seriesOf(session: Session): Layer[] {
  return session.batch?.stack ?? [ownLayer(session)];
}

/** Whether the session's approval is still the one that the layer was made from. */
export function stillApproved({ session: id, approved }: Layer): boolean {
  const session = findSession(id);
  return session?.approval !== undefined && session.work?.tree === approved;
}

/** Why the series cannot land as it is, if it cannot. */
export function whyStale(session: Session): string | undefined {
  const { batch, task } = session;
  const withdrawn = batch?.stack.find((layer) => !stillApproved(layer));
  if (withdrawn)
    return `The task in session ${withdrawn.session} is no longer approved as it was stacked. Run \`${batch?.again}\` first.`;
  const whole = task.batch && batchOf(session);
  if (whole && !whole.approval && standingFindings(whole.reviews).length > 0)
    return `A review has blocked its batch. Mend that with \`csa review ${whole.id} --fix\`, or overrule it with \`csa decide\`.`;
  if (whole && lockNote(SESSION_LOCK + whole.id)) return `Its batch ${whole.id} is being reviewed.`;
  const missing = unlandedDependency(session);
  return (
    missing && `The task builds on session ${missing}, which has not landed. Both land with \`${task.batch?.again}\`.`
  );
}

/** A task's commit also lands with its batch. */
export function batchOf({ parent, depth }: Session): Session | undefined {
  const above = parent ? findSession(parent) : undefined;
  return above?.kind === "batch" && above.depth === depth ? above : undefined;
}

/** A task of the same batch that this one needs, and whose work is not in the caller's files. */
export function unlandedDependency({ task }: Session): string | undefined {
  const ids = new Set(task.batch?.after);
  for (const id of ids) {
    const dependency = findSession(id);
    if (dependency && awaitsLanding(dependency)) return id;
    if (!dependency?.landed) for (const further of dependency?.task.batch?.after ?? []) ids.add(further);
  }
  return undefined;
}

/** Tells the tasks of a batch that has landed. One that is being followed up has work again that has not. */
export function markTasksLanded({ batch, landed, move }: Session): void {
  if (!batch || !landed) return;
  for (const { session: id, decision } of batch.tasks) {
    const release = id && decision === "approve" && fs.existsSync(recordFile(id)) && tryLock(SESSION_LOCK + id);
    if (!release) continue;
    try {
      const record = new Recorder(id);
      const commit = move?.commits?.[id] ?? (awaitsLanding(record.session) ? landed.commit : undefined);
      if (commit && record.session.approval) record.append({ type: "landed", as: landed.as, commit }, writeResult);
    } finally {
      release();
    }
  }
}
