// Scope, hooks, checks and review for work that has no author or report. Nothing is retried.
import type { Tool } from "../../agents/tools.ts";
import type { Ruling } from "../../contracts/decision.ts";
import type { Evidence, Work } from "../../contracts/evidence.ts";
import { standingFindings } from "../../contracts/review.ts";
import { awaitsReview, decide } from "../../decision/rules.ts";
import { reviewTriggers } from "../../decision/triggers.ts";
import { measureBase } from "../../evidence/baseline.ts";
import { listChecks } from "../../evidence/check.ts";
import { measure } from "../../evidence/measure.ts";
import { runOriginalChecks } from "../../evidence/original-checks.ts";
import { keptSession } from "../../session/kept.ts";
import type { Turn } from "../../session/turn.ts";
import { oneLine, some } from "../../system/text.ts";
import { changedPaths } from "../../workspace/objects.ts";
import { allCriteria } from "../criteria.ts";
import { recordEvidence, subjectOf } from "../evidence.ts";
import { matterOfSession } from "../review/material.ts";
import { convene } from "../review/panel.ts";

/**
 * What the approval of a whole range says of one commit in it. `judged`: the range has exactly its change.
 * `proven`: the range changes the same files, though further.
 */
export type Vouched = "judged" | "proven";

export async function judge(turn: Turn, work: Work, reviewers: Tool[], vouched?: Vouched): Promise<Ruling> {
  const { site, record } = turn;
  const { task } = record.session;
  const evidence = await gather(turn, work);
  const criteria = allCriteria(record.session);
  // A verdict is kept, so that checking the same files again cannot shop for a better one.
  const key = ["check", site.repository.commonDir, site.start.baseTree, evidence.work.tree, criteria];
  const needed = reviewTriggers({
    evidence,
    criteria,
    asked: task.review,
    settings: task.config.review,
    commandPassed: vouched === "proven" || evidence.checks.some(({ kind, passed }) => kind === "command" && passed),
    blockedBefore: standingFindings(keptSession(key)?.reviews ?? []).length > 0,
    risksStated: true,
    mayLeaveNoChange: false,
    followUpIgnored: false,
    deletesUncommitted: [],
  });
  const triggers = vouched === "judged" ? [] : needed;
  await recordEvidence(turn, { evidence, triggers });

  const facts = { evidence, triggers, tree: work.tree, unsaved: [], reviews: [], attemptsLeft: 0 };
  const { decision, reasons } = decide(facts);
  if (!awaitsReview(facts)) return { decision: decision === "retry" ? "reject" : decision, reasons };
  const matter = matterOfSession(record.session, evidence);
  const quorum = { reviewers: 1, consensus: "unanimous" } as const;
  const ruling = await convene(turn, { key, matter, tools: reviewers, quorum, fresh: false });
  const [unheard] = ruling.reasons.filter(({ code }) => code === "review_unavailable");
  return unheard ? { ...ruling, reasons: decide({ ...facts, reviewProblem: unheard.message }).reasons } : ruling;
}

async function gather({ site, record }: Turn, work: Work): Promise<Evidence> {
  const { task } = record.session;
  const subject = subjectOf(record.session, work);
  let evidence = await measure(site, subject);
  // Any passing command is proof here, so the base is tried only to tell whose fault a failure is.
  if (evidence.checks.some(({ kind, source, passed }) => kind === "command" && source !== "runner" && !passed)) {
    const diagnosed = await measure(site, { ...subject, baseline: () => measureBase(site, listChecks(task, true)) });
    if (diagnosed.checks.some(({ passed }) => !passed)) evidence = diagnosed;
  }

  const rewritten = some((await changedPaths(site.repository, work.tree, evidence.work.tree)).map(oneLine), 5);
  if (!rewritten) evidence = { ...evidence, work };
  else if (task.check?.of === "edit") {
    const note = `Your hooks rewrite ${rewritten}. Your files are untouched: the receipt is for what a commit with the hooks makes of them.`;
    record.append({ type: "noted", note });
  } else {
    const output = `it rewrites (${rewritten}). Commit those files again with the hooks on.`;
    return { ...evidence, work, checks: [], hooks: { output, preexisting: false } };
  }
  return { ...evidence, originalChecks: await runOriginalChecks(site, subject, evidence) };
}
