// The same dispatch, made again while it is running, joins it instead of paying twice.
import { findSession } from "../session/record.ts";
import { digest } from "../system/digest.ts";
import { lockNote, type Release, tryLock, untilLocksChange } from "../system/lock.ts";

/** The id of a running session that is the same in all these ways, or else the lock that makes `id` that session. */
export async function joinOrLead(sameness: unknown[], id: string): Promise<string | Release> {
  const name = `dispatch-${digest(sameness)}`;
  const running = (): string | undefined => {
    const other = lockNote(name);
    const session = other ? findSession(other) : undefined;
    return session && session.state !== "done" ? other : undefined;
  };
  return tryLock(name, id) ?? untilLocksChange(() => tryLock(name, id) ?? running());
}
