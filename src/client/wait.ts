import fs from "node:fs";
import { RECOVERY_LOCK, SESSION_LOCK, sessionPath } from "../session/paths.ts";
import { followSession } from "../session/record.ts";
import type { Session } from "../session/session.ts";
import { canAccess } from "../system/files.ts";
import { isAlive } from "../system/identity.ts";
import { abandonedLocks, lockNote } from "../system/lock.ts";
import { statePath } from "../system/state.ts";
import { until } from "../system/until.ts";
import { agentChannel, ask } from "./ask.ts";

/** Run before every command, so that none sees a session stuck at running or a landing half done. */
export async function recoverAbandoned(): Promise<void> {
  const due = (): boolean => abandonedLocks(SESSION_LOCK).length > 0 || lockNote(RECOVERY_LOCK) !== undefined;
  if (canRecover() && due()) await ask({ kind: "recover" });
}

export interface Waiting {
  /** Returns the session as it is after this many seconds. */
  seconds?: number;
  /** Returns the session as it is once this is aborted. The session goes on. */
  signal?: AbortSignal;
  onChange?: (session: Session) => void;
}

export async function waitFor(id: string, { seconds, signal, onChange }: Waiting = {}): Promise<Session> {
  const deadline = Date.now() + (seconds ?? Number.POSITIVE_INFINITY) * 1000;
  const current = followSession(id);
  const look = async (): Promise<Session | undefined> => {
    let session = current();
    if (session.state !== "done" && !isAlive(session.supervisor) && canRecover()) {
      await ask({ kind: "recover", session: id });
      session = current();
    }
    onChange?.(session);
    return session.state === "done" || Date.now() >= deadline || signal?.aborted ? session : undefined;
  };
  return (await look()) ?? until(sessionPath(id), look);
}

/** Inside a sandbox the state is read-only and pids belong to another namespace, so a missing one proves nothing. */
function canRecover(): boolean {
  return !agentChannel() && canAccess(statePath(), fs.constants.W_OK);
}
