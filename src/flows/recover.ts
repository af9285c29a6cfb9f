// Whoever finds a supervisor dead ends its agents, saves the work and records what happened.

import fs from "node:fs";
import { escalate } from "../contracts/decision.ts";
import type { Decided } from "../session/events.ts";
import { RECOVERY_LOCK, recordFile, SESSION_LOCK } from "../session/paths.ts";
import { Recorder } from "../session/record.ts";
import { close, turnOf } from "../session/turn.ts";
import { messageOf, UserError } from "../system/errors.ts";
import { releaseHeadroom } from "../system/headroom.ts";
import { abandonedLocks, tryLock, withLock } from "../system/lock.ts";
import { findSandbox } from "../system/sandbox/find.ts";
import { sweep } from "../system/sweep.ts";
import { userCaller } from "../workspace/caller.ts";
import { hasMoved, withView } from "../workspace/move.ts";
import { reopenRepository } from "../workspace/repository.ts";
import { markTasksLanded } from "./land/series.ts";
import { rescue } from "./save.ts";
import { shutdown } from "./supervise.ts";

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
  for (const { id, release } of taken) {
    try {
      if (fs.existsSync(recordFile(id))) await recoverSession(new Recorder(id));
    } catch (error) {
      // A record that cannot be read must not stand in the way of every other command.
      if (!(error instanceof UserError)) throw error;
    }
    release?.();
  }
}

async function recoverSession(record: Recorder): Promise<void> {
  if (record.session.state === "done") return;
  let work = "Its work so far is kept.";
  try {
    const { session } = record;
    const [repository, sandbox] = await Promise.all([
      reopenRepository(session),
      findSandbox(session.task.config.sandbox.enabled),
    ]);
    await rescue(turnOf(record, { repository, sandbox, signal: shutdown.signal }));
    const { move, work: approved } = session;
    if (
      move &&
      approved &&
      !session.landed &&
      session.depth === 1 &&
      (await withView(userCaller(repository), (view) => hasMoved(view, move)))
    ) {
      record.append({ type: "landed", as: move.commit ? "commit" : "edits", commit: move.commit ?? approved.commit });
    }
  } catch (error) {
    work = `Its workspace is kept, but could not be saved: ${messageOf(error)}`;
  }
  markTasksLanded(record.session);
  const { landed, approval } = record.session;
  const interrupted: Decided = { ...escalate("interrupted", `The session's supervisor died. ${work}`), by: "runner" };
  close(record, landed && approval ? approval : interrupted);
}
