// What a loop's last session means for its next run.
import { type Memory, recall } from "../../org/loops/memory.ts";
import { findSession } from "../../session/record.ts";
import { awaitsLanding, isDiscarded, type Session } from "../../session/session.ts";

/** The loop's memory, with any run that started after its runner was killed. */
export function recallRuns(folder: string): Memory {
  const memory = recall(folder) ?? {};
  const unheard = memory.upcoming ? findSession(memory.upcoming) : undefined;
  return unheard ? { at: unheard.createdAt, session: unheard.id } : memory;
}

export function wasInterrupted({ ruling }: Session): boolean {
  return ruling?.reasons[0]?.code === "interrupted";
}

/** What it waits on the manager for. Until that is settled, another run would pay for the same work or question again. */
export function holdOf(session: Session): "unlanded" | "blocked" | undefined {
  if (session.state !== "done" || isDiscarded(session)) return undefined;
  if (awaitsLanding(session)) return session.ruling?.decision === "approve" ? "unlanded" : "blocked";
  return session.ruling?.reasons[0]?.code === "needs_clarification" ? "blocked" : undefined;
}
