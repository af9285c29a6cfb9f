// Whoever finds a supervisor dead ends its agents, saves the work and records what happened.

import { escalate } from "../contracts/decision.ts";
import { reclaimDeadTokens } from "../org/lanes/token.ts";
import type { Decided } from "../session/events.ts";
import { RECOVERY_LOCK, SESSION_LOCK } from "../session/paths.ts";
import { findRecorder, type Recorder } from "../session/record.ts";
import { close, takeTurn, turnOf } from "../session/turn.ts";
import { messageOf, UserError } from "../system/errors.ts";
import { releaseHeadroom } from "../system/headroom.ts";
import { ownIdentity } from "../system/identity.ts";
import { abandonedLocks, type Release, tryLock, withLock } from "../system/lock.ts";
import { sweep } from "../system/sweep.ts";
import { userCaller } from "../workspace/caller.ts";
import { hasMoved, withView } from "../workspace/move.ts";
import { takeBackReceipts } from "./land/apply.ts";
import { markTasksLanded } from "./land/series.ts";
import { tellCutShort } from "./review/judged.ts";
import { rescue } from "./save.ts";
import { settingOf, supervise } from "./supervise.ts";

/** `also` names a session that is not done, should its lock have been lost. */
export async function recover(also?: string): Promise<null> {
  // A full disk is a likely cause of death.
  releaseHeadroom();
  await withLock([RECOVERY_LOCK], undefined, () => recoverAll(also));
  return null;
}

async function recoverAll(also: string | undefined): Promise<void> {
  const ids = new Set([...abandonedLocks(SESSION_LOCK), ...(also ? [also] : [])]);
  const taken = [...ids].map((id) => ({ id, release: tryLock(SESSION_LOCK + id) })).filter(({ release }) => release);
  await Promise.all(taken.map(({ id }) => sweep(`${id}/`)));
  // All are held to the end, so that a session cannot land before it has heard from its dead review.
  const ended: (Release | undefined)[] = [];
  for (const { id, release } of taken) {
    try {
      const record = findRecorder(id);
      if (record && release && (await followAgain(record, release))) continue;
      if (record) await recoverSession(record);
    } catch (error) {
      // A record that cannot be read must not stand in the way of every other command.
      if (!(error instanceof UserError)) throw error;
    }
    ended.push(release);
  }
  for (const release of ended) release?.();
}

/** A batch on a cluster has gone on without its supervisor, and only needs another. */
async function followAgain(record: Recorder, release: Release): Promise<boolean> {
  const { session } = record;
  if (session.state === "done" || !session.batch?.awaited) return false;
  try {
    const { canFollow, follow } = await import("./cluster/follow.ts");
    if (!canFollow(session.batch)) throw new UserError("These Temporal settings are for another server.", "");
    const setting = await settingOf(session);
    record.append({ type: "resumed", supervisor: ownIdentity(), purpose: "work" });
    void supervise(takeTurn(record, setting, follow), [release]);
    return true;
  } catch (error) {
    const note = `The cluster goes on with the batch, and running it again takes it up. ${messageOf(error)}`;
    record.append({ type: "noted", note });
    return false;
  }
}

async function recoverSession(record: Recorder): Promise<void> {
  if (record.session.state === "done") return;
  let work = "Its work so far is kept.";
  try {
    await tellCutShort(record);
    const { session } = record;
    const setting = await settingOf(session);
    await rescue(turnOf(record, setting));
    const { move, work: approved } = session;
    if (move && approved && !session.landed && session.depth === 1) {
      if (await withView(userCaller(setting.repository), (view) => hasMoved(view, move)))
        record.append({ type: "landed", as: move.commit ? "commit" : "edits", commit: move.commit ?? approved.commit });
      else await takeBackReceipts(session, setting.repository);
    }
    await reclaimDeadTokens(session.root);
  } catch (error) {
    work = `Its workspace is kept, but could not be saved: ${messageOf(error)}`;
  }
  markTasksLanded(record.session);
  const { landed, approval } = record.session;
  const interrupted: Decided = { ...escalate("interrupted", `The session's supervisor died. ${work}`), by: "runner" };
  close(record, landed && approval ? approval : interrupted);
}
