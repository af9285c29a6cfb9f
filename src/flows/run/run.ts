// `csa run`: a packet or a follow-up, seen through to a decision.
import type { Admitted, Preview } from "../../contracts/request.ts";
import { inert } from "../../org/news.ts";
import { nextCommand } from "../../session/next.ts";
import { CARRY_ON, renderPrompt } from "../../session/prompts.ts";
import type { Turn } from "../../session/turn.ts";
import { UserError } from "../../system/errors.ts";
import type { Caller, View } from "../../workspace/caller.ts";
import { withView } from "../../workspace/move.ts";
import { type Admission, admit, look } from "../admit.ts";
import type { Inspect } from "../evidence.ts";
import { landIfWished } from "../land/land.ts";
import { unlandedDependency } from "../land/series.ts";
import { openOnce } from "../loops/open-once.ts";
import { type Order, type OrderOf, packetOf } from "../order.ts";
import { begin, seenIn } from "../start.ts";
import { preview, termsOf } from "./terms.ts";
import { work } from "./work.ts";

interface Employment extends Pick<Admission, "text" | "terms" | "newId"> {
  kind: "run" | "plan";
  inspect?: Inspect;
}

export async function run(order: OrderOf<"run">): Promise<Admitted | Preview> {
  const { request, named } = order;
  if (named && named.kind !== "run") {
    throw new UserError(
      `Session ${named.id} is a ${named.kind}, which has no employee to follow up with.`,
      `Its next command is: ${named.batch?.again ?? nextCommand(named)}`,
    );
  }
  const packet = packetOf(order, request.text ?? (named ? CARRY_ON : ""));
  if (request.dryRun) return preview(order, packet);
  // Added after the packet has been read, so that nothing which a command printed can become a scope or a check.
  const output = request.observed && inert(request.observed);
  const text = output ? renderPrompt("observed", { packet: packet.text.trimEnd(), output }) : packet.text;
  const employment = { kind: "run", text, terms: termsOf(order, packet) } as const;
  const newId = order.host ? undefined : request.newId;
  return newId ? openOnce(newId, () => admitRun(order, { ...employment, newId })) : admitRun(order, employment);
}

export async function admitRun(order: Order, { inspect, ...employment }: Employment): Promise<Admitted> {
  const { repository, caller, asker, named, dispatch } = order;
  const view = await look(order);
  return admit(order, {
    ...employment,
    session: named?.id,
    sameness: [view.head, view.branch, view.tree],
    async begin(id, earlier) {
      // The caller's files lack what a batch's task builds on, until that has landed.
      if (earlier && !earlier.landed && unlandedDependency(earlier))
        return { start: earlier.task.start, carried: earlier.work };
      return begin(repository, { id, seen: seenIn(view), origin: asker?.task.start.origin }, earlier);
    },
    async body(turn) {
      const ruling = await work(turn, { dispatch, inspect });
      if (turn.site.sandbox.name === "none" && caller.repository) await noteOutsideEdits(turn, caller, view);
      return (ruling.decision === "approve" && (await landIfWished(turn, caller))) || ruling;
    },
  });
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
