// The supervisor's part in keeping a loop's runs apart.
import type { Admitted } from "../../contracts/request.ts";
import { findSession } from "../../session/record.ts";
import { withLock } from "../../system/lock.ts";

/** A killed runner's request may still be on its way when the next runner sends one. Both name the same id, and the later joins. */
export function openOnce(id: string, open: () => Promise<Admitted>): Promise<Admitted> {
  return withLock([`opening-${id}`], undefined, async () =>
    findSession(id) ? { session: id, joined: true, notes: [] } : open(),
  );
}
