import { brief } from "../decision/brief.ts";
import { sendSignal } from "../org/signals.ts";
import type { Session } from "./session.ts";
import { viewSession } from "./view.ts";

const KIND = { approve: "done", reject: "failed", escalate: "blocked" } as const;

/** Tells a role's superior how its dispatch ended. The id is the dispatch's, so that a recovery sends no second one. */
export function signalUpward(session: Session): void {
  const { id, title, task, ruling, messages } = session;
  if (!task.role?.superior || !ruling) return;
  const told = brief(viewSession(session)).trim();
  sendSignal(task.role.office, {
    id: `${id}-${messages.length}`,
    kind: KIND[ruling.decision],
    to: task.role.superior,
    from: task.role.name,
    session: id,
    // Only its parent can follow a child up, and that may be over by the time that this is read.
    text: `Task: ${title}\n${session.depth > 1 ? told.replace(/\nNext: .*$/, "") : told}`,
  });
}
