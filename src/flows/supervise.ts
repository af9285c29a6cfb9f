import { EventEmitter } from "node:events";
import type { Release } from "../system/lock.ts";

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
