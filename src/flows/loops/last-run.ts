// What a loop's last session means for its next run.
import fs from "node:fs";
import type { Memory } from "../../org/loops/memory.ts";
import { recordFile } from "../../session/paths.ts";
import { readSession } from "../../session/record.ts";
import { awaitsLanding, isDiscarded, type Session } from "../../session/session.ts";

/** Undefined also once `csa session clean` has removed it. */
export function lastSession({ session }: Memory): Session | undefined {
  return session && fs.existsSync(recordFile(session)) ? readSession(session) : undefined;
}

export function wasCutShort({ ruling }: Session): boolean {
  return ruling?.reasons[0]?.code === "interrupted";
}

/** What it waits on the manager for. Until that is settled, another run would pay for the same work or question again. */
export function holdOf(session: Session): "unlanded" | "blocked" | undefined {
  if (session.state !== "done" || isDiscarded(session)) return undefined;
  if (awaitsLanding(session)) return session.ruling?.decision === "approve" ? "unlanded" : "blocked";
  return session.ruling?.reasons[0]?.code === "needs_clarification" ? "blocked" : undefined;
}
