import type { SessionJson } from "../../contracts/session-json.ts";
import { planFile } from "../paths.ts";
import { awaitsLanding, type Session } from "../session.ts";

/** What plans and batches add to a session's JSON. */
export function viewPlanOrBatch({ id, kind, state, plan, batch }: Session): Partial<SessionJson> {
  const tasks = batch?.tasks.map(({ name, dependsOn, session, decision }) => {
    // The batch was stopped while this task was on its way to the stack.
    const cutShort = state === "done" && session !== null ? "escalate" : null;
    return { name, depends_on: dependsOn, session, decision: decision ?? cutShort } as const;
  });
  return {
    ...(kind === "batch" && { tasks: tasks ?? [] }),
    ...(plan && { todo_path: planFile(id, "TODO.md") }),
    ...(kind === "plan" && { planned: plan }),
  };
}

/** Undefined where the next command is that of any run. */
export function nextForPlanOrBatch(session: Session): string | undefined {
  const { id, kind, batch, task, ruling, landed, depth } = session;
  const approved = ruling?.decision === "approve";
  if (kind === "plan") return approved ? `csa implement ${id}` : undefined;
  if (kind !== "batch") return session.approval && !landed ? task.batch?.again : undefined;
  if (!approved) return batch?.again ?? "csa session list";
  return awaitsLanding(session) && depth === 1 ? `csa land ${id}` : "csa session list";
}
