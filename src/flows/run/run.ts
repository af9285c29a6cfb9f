// `csa run`: a packet or a follow-up, seen through to a decision.
import type { Admitted, Preview } from "../../contracts/request.ts";
import type { Decided } from "../../session/events.ts";
import { CARRY_ON } from "../../session/prompts.ts";
import type { Turn } from "../../session/turn.ts";
import type { Caller, View } from "../../workspace/caller.ts";
import { withView } from "../../workspace/move.ts";
import { admit, look } from "../admit.ts";
import { landIfWished } from "../land/land.ts";
import { type Order, type OrderOf, packetOf } from "../order.ts";
import { begin } from "../start.ts";
import { milestones } from "../supervise.ts";
import { preview, termsOf } from "./terms.ts";
import { work } from "./work.ts";

export async function run(order: OrderOf<"run">): Promise<Admitted | Preview> {
  const { request, repository, asker, named } = order;
  const packet = packetOf(order, request.text ?? (named ? CARRY_ON : ""));
  if (request.dryRun) return preview(order, packet);
  const terms = termsOf(order, packet);
  const view = await look(order);
  return admit(order, {
    kind: "run",
    session: named?.id,
    text: packet.text,
    terms,
    sameness: [view.head, view.branch, view.tree],
    begin: (id, earlier) => begin(repository, { id, view, origin: asker?.task.start.origin }, earlier),
    body: (turn) => workAndLand(turn, order, view),
  });
}

async function workAndLand(turn: Turn, { caller, dispatch }: Order, before: View): Promise<Decided> {
  const ruling: Decided = { ...(await work(turn, dispatch)), by: "runner" };
  milestones.emit("worked");
  if (turn.site.sandbox.name === "none" && caller.repository) await noteOutsideEdits(turn, caller, before);
  if (ruling.decision !== "approve") return ruling;
  turn.record.append({ type: "approved", ruling });
  return (await landIfWished(turn, caller)) ?? ruling;
}

/** Nothing keeps an unconfined agent in its workspace, and nothing checks what it does outside. */
async function noteOutsideEdits({ record }: Turn, caller: Caller, before: View): Promise<void> {
  const now = await withView(caller, (seen) => seen);
  if (now.tree === before.tree && now.branch === before.branch) return;
  record.append({
    type: "noted",
    note: "Your checkout changed during this unconfined run. If you did not expect that, see `git status`.",
  });
}
