// Brings approved work into the caller's files. Whatever tree results has passed the checks.
import fs from "node:fs";
import { escalate, type Ruling } from "../../contracts/decision.ts";
import type { Work } from "../../contracts/evidence.ts";
import { failures } from "../../decision/failures.ts";
import { measure } from "../../evidence/measure.ts";
import type { Decided } from "../../session/events.ts";
import { wishFile } from "../../session/paths.ts";
import { hasChange } from "../../session/session.ts";
import type { Turn } from "../../session/turn.ts";
import { digest } from "../../system/digest.ts";
import { withLock } from "../../system/lock.ts";
import { type Caller, commitOf, type View } from "../../workspace/caller.ts";
import { withView } from "../../workspace/move.ts";
import { commitMessage, makeWork } from "../../workspace/objects.ts";
import { subjectOf } from "../evidence.ts";
import { applyPlan, type Passed } from "./apply.ts";
import { type Plan, planLanding } from "./plan.ts";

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
  const { session } = turn.record;
  const { approval, work } = session;
  if (!approval) throw new Error("Only approved work lands.");
  if (!work || !hasChange(session) || session.landed) return approval;
  // Landings queue up, so that none is checked against a HEAD that another is about to move.
  const refusal = await withLock([`landing-${digest(caller.root)}`], turn.site.signal, () =>
    land(turn, caller, work, sameBranch),
  );
  return refusal ? { ...refusal, by: "runner" } : approval;
}

async function land(turn: Turn, caller: Caller, work: Work, sameBranch: boolean): Promise<Ruling | undefined> {
  const { start } = turn.site;
  /** For each tree that has passed, the commit that the hooks made of it. */
  const passed = new Map<string, Passed>([[work.tree, { work, parent: start.base }]]);
  let asEdits = caller.repository === undefined;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    turn.site.signal.throwIfAborted();
    const step = await withView(caller, async (view) => {
      const plan = await planLanding(turn.site, view, work, { asEdits, sameBranch });
      if ("conflict" in plan) return plan;
      const checked = passed.get(plan.tree);
      return checked ? { conflict: await applyPlan(turn, caller, view, plan, checked) } : { plan, view };
    });
    if ("conflict" in step) return step.conflict === undefined ? undefined : conflict(step.conflict);

    const { plan, view } = step;
    const outcome = await recheck(turn, view, plan, work);
    if ("work" in outcome) passed.set(plan.tree, outcome);
    // Work that fails without the uncommitted files that it started from belongs with them.
    else if (plan.as === "commit" && start.base !== start.head && view.tree !== view.headTree) asEdits = true;
    else return outcome;
  }
  return conflict("The checkout kept changing while the merged files were being checked.");
}

async function recheck({ site, record }: Turn, view: View, plan: Plan, approved: Work): Promise<Passed | Ruling> {
  const { repository } = site;
  const { session } = record;
  const parent = plan.as === "commit" ? view.head : await commitOf(view);
  const work = await makeWork(repository, {
    tree: plan.tree,
    parent,
    message: await commitMessage(repository, approved.commit),
  });
  const origin = session.depth > 1 ? site.start.origin : parent;
  const evidence = await measure(
    { ...site, start: { ...site.start, origin } },
    { ...subjectOf(session, work), base: parent, thorough: true },
  );

  // What the manager has overruled stays overruled.
  const known = session.evidence;
  const checks = evidence.checks.filter(
    ({ text }) => text === "setup" || !known?.checks.some((check) => check.text === text && !check.passed),
  );
  const outOfScope = evidence.outOfScope.filter((file) => !known?.outOfScope.includes(file));
  const reasons = failures({ ...evidence, checks, outOfScope });
  if (reasons.length === 0) return { work: evidence.work, parent };
  return {
    decision: "escalate",
    reasons: reasons.map(({ code, message }) => ({
      code,
      message: `Merged with the caller's newer files: ${message}`,
    })),
  };
}

function conflict(cause: string): Ruling {
  return escalate("land_conflict", `${cause} The checkout is untouched, and the work is still approved.`);
}
