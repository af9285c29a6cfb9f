// The batch's own decision, once no task is running.

import type { Reason } from "../../contracts/decision.ts";
import { standingFindings } from "../../contracts/review.ts";
import { batchReasons } from "../../decision/batch.ts";
import type { Decided } from "../../session/events.ts";
import { type Batch, topOf } from "../../session/kinds/batch.ts";
import { findSession } from "../../session/record.ts";
import type { Session } from "../../session/session.ts";
import type { Turn } from "../../session/turn.ts";
import { some } from "../../system/text.ts";
import type { Caller } from "../../workspace/caller.ts";
import { measureChange } from "../../workspace/objects.ts";
import { allCriteria } from "../criteria.ts";
import { landIfWished } from "../land/land.ts";
import { checkWhole } from "./whole.ts";

export async function conclude(turn: Turn, caller: Caller): Promise<Decided> {
  const { site, record, budget } = turn;
  const batch = record.session.batch as Batch;
  const { commit, tree } = topOf(batch, site.start);
  const change = await measureChange(site.repository, site.start.baseTree, tree);
  record.append({ type: "saved", snapshot: { commit, tree, change, unsaved: [] }, commits: [], setAside: [] });

  for (const note of caveats(batch)) record.append({ type: "noted", note });

  const stopped = site.signal.aborted ? (site.signal.reason as Reason) : budget.left <= 0 ? budget.reason() : undefined;
  const open = batchReasons(batch.tasks, stopped);
  const reasons = open.length > 0 ? open : await checkWhole(turn);
  const ruling: Decided = { decision: reasons.length > 0 ? "escalate" : "approve", reasons, by: "runner" };
  // Findings on the batch as a whole stand until a review clears them, or the manager overrules them.
  if (standingFindings(record.session.reviews).length > 0) return ruling;
  // Whatever became of the other tasks, those on the stack may land.
  record.append({ type: "approved", ruling });
  // But not by themselves, where the manager has set a condition for the whole.
  const held = site.signal.aborted || (reasons.length > 0 && hasConditions(record.session));
  return held ? ruling : ((await landIfWished(turn, caller)) ?? ruling);
}

function hasConditions(session: Session): boolean {
  return session.depth === 1 && (session.task.doneWhen.length > 0 || allCriteria(session).length > 0);
}

const CAVEATS: Record<string, (task: Session) => unknown> = {
  "These tasks pass only with their own edits to the checks": ({ evidence }) => evidence?.originalChecks?.failed.length,
  "No command checked these tasks": ({ evidence }) => !evidence?.checks.some(({ kind }) => kind === "command"),
  "These tasks wrote files that git ignores, and that are left out": ({ ignored }) => ignored,
  "These tasks report risks": ({ accepted }) => accepted?.report.report?.risks_identified?.length,
};

/** What the briefs of the approved tasks would warn of, since the manager reads only that of the batch. */
function caveats({ tasks }: Batch): string[] {
  const held = tasks.flatMap(({ name, session: id, decision }) => {
    const session = id && decision === "approve" ? findSession(id) : undefined;
    return Object.entries(CAVEATS).flatMap(([caveat, holds]) => (session && holds(session) ? { caveat, name } : []));
  });
  return Object.keys(CAVEATS).flatMap((caveat) => {
    const names = held.filter((each) => each.caveat === caveat).map(({ name }) => name);
    return names.length > 0 ? `${caveat}: ${some(names, 3)}.` : [];
  });
}
