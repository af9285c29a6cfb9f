import type { Tip } from "../../contracts/evidence.ts";
import { MOST_DEPENDENCIES_TOLD } from "../../contracts/limits.ts";
import type { Scope } from "../../contracts/packet/types.ts";
import type { Admitted } from "../../contracts/request.ts";
import type { Start, Task } from "../../contracts/task.ts";
import { CARRY_ON, renderPrompt } from "../../session/prompts.ts";
import { readSession } from "../../session/record.ts";
import type { Session } from "../../session/session.ts";
import type { AgentSlot } from "../../session/slot.ts";
import { head, oneLine, some } from "../../system/text.ts";
import { admit } from "../admit.ts";
import type { Host } from "../host.ts";
import { packetOf } from "../order.ts";
import { termsOf } from "../run/terms.ts";
import { work } from "../run/work.ts";
import { begin } from "../start.ts";
import type { Planned, ReadTask } from "./tasks.ts";

interface Place {
  /** The batch. Its scopes bound the task. */
  whole: { id: string; scopes: Scope[]; start: Start };
  /** Absent on a worker, where the batch's session is not. */
  host?: Host;
  /** The id for a new session, where one has been promised. */
  id?: string;
  /** Taken already. */
  slot: AgentSlot;
  tip: Tip;
  attempts: number;
  /** The session to go on with. */
  earlier?: Session;
  plan?: Pick<Planned, "todo" | "remarks">;
  batch: NonNullable<Task["batch"]>;
}

/** Dispatches the task as an ordinary run that starts from the top of the stack, and lands only as part of it. */
export function startTask(
  task: Pick<ReadTask, "name" | "order" | "packet">,
  { whole, host, id, slot, tip, attempts, earlier, plan, batch }: Place,
): Promise<Admitted> {
  const config = { ...task.order.config, run: { ...task.order.config.run, attempts } };
  // A follow-up that states no bounds keeps those of the session, which the manager may have changed.
  const request = earlier ? { ...task.order.request, scope: [], doneWhen: [] } : task.order.request;
  const order = { ...task.order, request, config, host, named: earlier };
  const packet = earlier ? packetOf(order, CARRY_ON) : task.packet;
  const terms = { ...termsOf(order, packet), inheritedScopes: whole.scopes, batch, land: false };
  const seen = { ...whole.start, tree: tip.tree, commit: async () => tip.commit };
  return admit(order, {
    kind: "run",
    session: earlier?.id,
    newId: id,
    text: earlier ? packet.text : withContext(packet.text, batch.after, plan),
    terms,
    sameness: [whole.id, task.name],
    begin: (own, before) => begin(order.repository, { id: own, seen, origin: whole.start.origin }, before),
    body: (turn) => work(turn, { dispatch: order.dispatch, slot }),
  });
}

/** Added after the packet has been read, so that nothing an agent wrote can become a scope or a check. */
function withContext(packet: string, after: string[], plan?: Pick<Planned, "todo" | "remarks">): string {
  if (after.length === 0 && !plan) return packet;
  const earlier = after.slice(0, MOST_DEPENDENCIES_TOLD).map((id) => {
    const { title, accepted, artifacts } = readSession(id);
    const summary = head(oneLine(accepted?.report.result.summary ?? ""), 300);
    return { title, summary, artifacts: some(artifacts.map(oneLine), 3) };
  });
  return renderPrompt("task", { packet: packet.trimEnd(), plan, earlier });
}
