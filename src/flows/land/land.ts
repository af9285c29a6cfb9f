// Brings approved work into the caller's files. Whatever tree results has passed the checks.
import fs from "node:fs";
import { escalate, type Ruling } from "../../contracts/decision.ts";
import type { Layer } from "../../contracts/evidence.ts";
import { MergeQueue, type Refusal } from "../../graph/merge-queue.ts";
import type { Decided } from "../../session/events.ts";
import { wishFile } from "../../session/paths.ts";
import { awaitsLanding, type Session } from "../../session/session.ts";
import type { Turn } from "../../session/turn.ts";
import { digest } from "../../system/digest.ts";
import { withLock } from "../../system/lock.ts";
import { type Caller, commitOf, type View } from "../../workspace/caller.ts";
import { withView } from "../../workspace/move.ts";
import { applyPlan } from "./apply.ts";
import { type Plan, planLanding } from "./plan.ts";
import { markTasksLanded, seriesOf, whyStale } from "./series.ts";
import { ownLayer, stackerAt } from "./stacker.ts";

/** The caller may commit while a merged tree is being checked, which calls for another check. */
const MOST_ROUNDS = 6;

/** Lands approved work if the dispatch, or one that joined it, asked for that. */
export async function landIfWished(turn: Turn, caller: Caller): Promise<Decided | undefined> {
  const { id, task } = turn.record.session;
  const wished = task.land || fs.existsSync(wishFile(id, "land"));
  return wished ? landApproved(turn, caller, { sameBranch: true }) : undefined;
}

/** Returns the approval if the work has landed, or there is none to land. `sameBranch` insists on the branch of the dispatch. */
export async function landApproved(
  turn: Turn,
  caller: Caller,
  { sameBranch }: { sameBranch: boolean },
): Promise<Decided> {
  const { approval } = turn.record.session;
  if (!approval) throw new Error("Only approved work lands.");
  if (!awaitsLanding(turn.record.session)) return approval;
  // Landings queue up, so that none is checked against a HEAD that another is about to move.
  const refusal = await withLock([`landing-${digest(caller.root)}`], turn.site.signal, () =>
    land(turn, caller, sameBranch),
  );
  markTasksLanded(turn.record.session);
  if (!refusal) return approval;
  // A batch lands in part, and its other tasks still need the manager.
  const open = approval.decision === "approve" ? [] : approval.reasons;
  return { ...refusal, reasons: [...refusal.reasons, ...open], by: "runner" };
}

async function land(turn: Turn, caller: Caller, sameBranch: boolean): Promise<Ruling | undefined> {
  const { session } = turn.record;
  const { start } = turn.site;
  /** For each tree that the work may go onto, the commits that have passed on it. */
  const passed = new Map([[start.baseTree, seriesOf(session)]]);
  let asEdits = caller.repository === undefined;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    turn.site.signal.throwIfAborted();
    const step = await withView(caller, async (view) => {
      const stale = whyStale(session);
      const files = session.work?.change.files ?? [];
      const plan = stale ? { conflict: stale } : await planLanding(turn.site, view, files, { asEdits, sameBranch });
      if ("conflict" in plan) return plan;
      const layers = passed.get(plan.onto);
      return layers ? { conflict: await applyPlan(turn, caller, view, plan, layers) } : { plan, view };
    });
    if ("conflict" in step) return step.conflict === undefined ? undefined : conflict(step.conflict);

    const { plan, view } = step;
    const outcome = await restack(turn, view, plan);
    if (!("reasons" in outcome)) passed.set(plan.onto, outcome);
    // Work that fails without the uncommitted files that it started from belongs with them.
    else if (plan.as === "commit" && start.origin !== start.head && view.tree !== view.headTree) asEdits = true;
    else return refused(outcome, session);
  }
  return conflict("The checkout kept changing while the merged files were being checked.");
}

/** The session's commits on the caller's newer files, each checked there. */
async function restack({ site, record }: Turn, view: View, plan: Plan): Promise<Layer[] | Refusal> {
  const { session } = record;
  const bottom = { commit: plan.as === "commit" ? view.head : await commitOf(view), tree: plan.onto };
  const start = { ...site.start, origin: session.depth > 1 ? site.start.origin : bottom.commit };
  const over = new AbortController();
  const stacker = stackerAt({ ...site, start, signal: AbortSignal.any([site.signal, over.signal]) });
  const queue = new MergeQueue(bottom, stacker, site.config.run.jobs);
  const entered = seriesOf(session).map((layer) => ({ id: layer.session, outcome: queue.enter(layer) }));
  const all = Promise.allSettled(entered.map(({ outcome }) => outcome));
  try {
    const layers: Layer[] = [];
    for (const { id, outcome } of entered) {
      const stacked = await outcome;
      if ("reasons" in stacked) return namingTask(stacked, session, id);
      if (stacked.layer) layers.push(stacked.layer);
    }
    if (!session.batch || !session.evidence?.checks.length) return layers;
    // The batch's own DONE WHEN is about all its tasks together.
    const whole = await stacker.check(ownLayer(session), { onto: queue.tip, merged: queue.tip }, site.signal);
    return "reasons" in whole ? whole : layers;
  } finally {
    over.abort();
    await all;
    await queue.idle();
  }
}

function namingTask(refusal: Refusal, { batch }: Session, id: string): Refusal {
  const name = batch?.tasks.find((task) => task.session === id)?.name;
  if (!name) return refusal;
  return { ...refusal, reasons: refusal.reasons.map((each) => ({ ...each, message: `${name}: ${each.message}` })) };
}

function refused({ reasons, unmergeable }: Refusal, { batch }: Session): Ruling {
  if (reasons[0]?.code !== "land_conflict") return { decision: "escalate", reasons, unmergeable };
  const remedy = batch ? `\`${batch.again}\`` : "A follow-up";
  return { ...conflict(`${reasons[0].message} ${remedy} has the agent resolve that.`), unmergeable: true };
}

function conflict(cause: string): Ruling {
  return escalate("land_conflict", `${cause} The checkout is untouched, and the work is still approved.`);
}
