// `csa plan`: a read-only run that has to leave a plan. A follow-up on it is the user's MODIFY.
import type { Criterion, Packet } from "../../contracts/packet/types.ts";
import type { Admitted, Preview } from "../../contracts/request.ts";
import { isAboutSession } from "../../evidence/check.ts";
import { CARRY_ON } from "../../session/prompts.ts";
import type { Terms } from "../admit.ts";
import { type OrderOf, packetOf } from "../order.ts";
import { admitRun } from "../run/run.ts";
import { preview, termsOf } from "../run/terms.ts";
import { inspectPlan } from "./inspect.ts";

export async function plan(order: OrderOf<"plan" | "run">): Promise<Admitted | Preview> {
  const asRun: OrderOf<"run"> = { ...order, request: { ...order.request, kind: "run", readOnly: true } };
  const packet = packetOf(order, order.request.text ?? (order.named ? CARRY_ON : ""));
  if (order.request.dryRun) return preview(asRun, packet);
  return admitRun(asRun, {
    kind: "plan",
    text: packet.text,
    terms: termsOfPlan(asRun, packet),
    inspect: (turn) => inspectPlan(turn, order),
  });
}

/** A goal is often written as the packet of the finished work. What that says of the code waits for `csa implement`. */
function termsOfPlan(order: OrderOf<"run">, packet: Packet): Terms {
  const terms = { ...termsOf(order, packet), land: false };
  if (order.named && packet.doneWhen.length === 0) return { ...terms, later: order.named.task.later };
  const aboutPlan = (criterion: Criterion): boolean =>
    criterion.kind === "report" || (criterion.kind !== "prose" && isAboutSession(criterion, order.caller.root));
  // Prose may speak of either, so both reviewers get it.
  const reworded = (criterion: Criterion, rider: string): Criterion =>
    criterion.kind === "prose" ? { ...criterion, text: `${criterion.text} (${rider})` } : criterion;
  const stated = packet.doneWhen;
  const later = stated
    .filter((each) => !aboutPlan(each))
    .map((each) => reworded(each, "unless that was said of the plan alone"));
  return {
    ...terms,
    doneWhen: terms.doneWhen
      .filter((each) => each.kind === "prose" || aboutPlan(each))
      .map((each) => reworded(each, "or, if that is said of the finished work, the plan provides for it")),
    later: later.length > 0 ? later : order.named?.task.later,
  };
}
