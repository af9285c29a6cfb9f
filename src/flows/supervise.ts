import { EventEmitter } from "node:events";
import type { Session } from "../session/session.ts";
import type { Setting } from "../session/turn.ts";
import type { Release } from "../system/lock.ts";
import { findSandbox } from "../system/sandbox/find.ts";
import { reopenRepository } from "../workspace/repository.ts";

/** Aborted, with a `Reason`, when this process is asked to stop. */
export const shutdown = new AbortController();

export const milestones = new EventEmitter<{ worked: [] }>();

/**
 * Lets a turn run on in the background. If it cannot even record its end, the process exits with the locks
 * still in its name, which is what tells the next command to recover the session.
 */
export function supervise(turn: Promise<void>, locks: readonly Release[]): Promise<void> {
  return turn.then(
    () => {
      for (const release of locks) release();
    },
    (error) =>
      process.nextTick(() => {
        throw error;
      }),
  );
}

/** For taking up a session again, under the settings of its last dispatch. */
export async function settingOf(session: Session): Promise<Setting> {
  const [repository, sandbox] = await Promise.all([
    reopenRepository(session),
    findSandbox(session.task.config.sandbox.enabled),
  ]);
  return { repository, sandbox, signal: shutdown.signal };
}
