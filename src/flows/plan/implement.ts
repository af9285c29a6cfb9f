// `csa implement`: the user's APPROVE of a plan.

import type { Admitted, Preview } from "../../contracts/request.ts";
import { planFile } from "../../session/paths.ts";
import { renderPrompt } from "../../session/prompts.ts";
import { isDiscarded, type Session } from "../../session/session.ts";
import { requireNoReview } from "../../session/turn.ts";
import { UserError } from "../../system/errors.ts";
import { batch } from "../batch/batch.ts";
import { type OrderOf, packetOf } from "../order.ts";
import { admitRun } from "../run/run.ts";
import { preview, termsOf } from "../run/terms.ts";
import { readPlannedTasks, readTodo } from "./files.ts";

export async function implement(order: OrderOf<"implement">): Promise<Admitted | Preview> {
  const planner = order.named as Session;
  requireNoReview(planner.id);
  requireApproved(planner);
  const { id, task } = planner;
  const todo = readTodo(id);
  const tasks = readPlannedTasks(id);
  const { session: _, ...request } = order.request;
  // Only the manager's own words are read for a scope and a DONE WHEN, never the plan's.
  const packet = packetOf(order, request.text ?? "Implement the plan.");

  // The session as if it had been a run from the start.
  const rider = (text: string): string => `${text} (unless that was said of the planning alone)`;
  const scope = { ...task.scope, prose: task.scope.prose.map(rider) };
  const named =
    planner.kind === "plan"
      ? { ...planner, task: { ...task, readOnly: false, scope, doneWhen: task.later ?? [] } }
      : planner;
  const asRun: OrderOf<"run"> = { ...order, named, request: { ...request, kind: "run" } };
  if (tasks) {
    const { scope, doneWhen } = termsOf(asRun, packet);
    return batch(
      { ...order, named: undefined, tools: task.tools, request: { ...request, ...tasks, kind: "batch" } },
      { session: id, todo: planFile(id, "TODO.md"), remarks: request.text, bounds: { scope, doneWhen } },
    );
  }
  if (request.cluster)
    throw new UserError(`Plan ${id} has no tasks.toml to send to a cluster.`, "Leave out --cluster.");
  if (request.dryRun) return preview(asRun, packet);
  const text = renderPrompt("implement", { plan: todo.trim(), packet: packet.text.trim() });
  return admitRun(asRun, { kind: "run", text, terms: termsOf(asRun, packet) });
}

function requireApproved(session: Session): void {
  const { id, kind, state, plan, ruling } = session;
  // Asked for twice, it joins the implementation that is under way.
  if (plan && kind === "run" && state !== "done") return;
  const followUp = `\`csa run --session ${id} "<what to change>"\``;
  if (kind !== "plan") {
    throw plan
      ? new UserError(`The plan of session ${id} has been implemented already.`, `Follow that up with ${followUp}.`)
      : new UserError(`Session ${id} is not a plan.`, "Make one with `csa plan GOAL`.");
  }
  if (state !== "done")
    throw new UserError(`Plan ${id} is still ${state}.`, `Wait for it with \`csa session wait ${id}\`.`);
  if (ruling?.decision === "approve") return;
  const how = isDiscarded(session) ? "was discarded" : `ended in ${ruling?.decision} (${ruling?.reasons[0]?.code})`;
  throw new UserError(
    `Plan ${id} ${how}, so it cannot be implemented.`,
    `Have it changed with ${followUp}, or overrule that with \`csa decide ${id} approve --reason "<why>"\`.`,
  );
}
