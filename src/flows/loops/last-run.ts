// What a loop's last session means for its next run.
import { awaitsLanding, isDiscarded, type Session } from "../../session/session.ts";

export function wasInterrupted({ ruling }: Session): boolean {
  return ruling?.reasons[0]?.code === "interrupted";
}

/** What it waits on the manager for. Until that is settled, another run would pay for the same work or question again. */
export function holdOf(session: Session): "unlanded" | "blocked" | undefined {
  if (session.state !== "done" || isDiscarded(session)) return undefined;
  if (awaitsLanding(session)) return session.ruling?.decision === "approve" ? "unlanded" : "blocked";
  return session.ruling?.reasons[0]?.code === "needs_clarification" ? "blocked" : undefined;
}
