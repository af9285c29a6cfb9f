// Scope, hooks, checks and review for work that has no author or report. Nothing is retried.
import type { Tool } from "../../agents/tools.ts";
import { escalate, type Ruling } from "../../contracts/decision.ts";
import type { Evidence, Work } from "../../contracts/evidence.ts";
import { describeFinding, lastReview, type Review } from "../../contracts/review.ts";
import { objections, type Precedent } from "../../decision/precedent.ts";
import { awaitsReview, decide } from "../../decision/rules.ts";
import { reviewTriggers } from "../../decision/triggers.ts";
import { measureBase } from "../../evidence/baseline.ts";
import { listChecks } from "../../evidence/check.ts";
import { measure } from "../../evidence/measure.ts";
import { runOriginalChecks } from "../../evidence/original-checks.ts";
import type { Turn } from "../../session/turn.ts";
import { digest } from "../../system/digest.ts";
import { oneLine, some } from "../../system/text.ts";
import { changedPaths } from "../../workspace/objects.ts";
import { allCriteria } from "../criteria.ts";
import { recordEvidence, subjectOf } from "../evidence.ts";
import { matterOfSession } from "../review/material.ts";
import { convene } from "../review/panel.ts";
import { precedentsOf } from "./precedents.ts";

/**
 * What the approval of a whole range says of one commit in it. `judged`: the range has exactly its change.
 * `proven`: the range changes the same files, though further.
 */
export type Vouched = "judged" | "proven";

export async function judge(turn: Turn, work: Work, reviewers: Tool[], vouched?: Vouched): Promise<Ruling> {
  const { site, record } = turn;
  const { task } = record.session;
  const evidence = await gather(turn, work);
  const { blocking, doubts, rejected } = objections(await precedentsOf(site, work, evidence.work));
  const criteria = allCriteria(record.session);
  const needed = reviewTriggers({
    evidence,
    criteria,
    asked: task.review,
    settings: task.config.review,
    commandPassed: vouched === "proven" || evidence.checks.some(({ kind, passed }) => kind === "command" && passed),
    blockedBefore: doubts.length > 0,
    risksStated: true,
    mayLeaveNoChange: false,
    followUpIgnored: false,
    deletesUncommitted: [],
  });
  const triggers = vouched === "judged" && doubts.length === 0 ? [] : needed;
  await recordEvidence(turn, { evidence, triggers });

  const reviews = adoptVerdicts(turn, blocking);
  const facts = { evidence, triggers, tree: work.tree, unsaved: [], reviews, attemptsLeft: 0 };
  const { decision, reasons } = decide(facts);
  if (decision !== "approve" && !awaitsReview(facts))
    return { decision: decision === "retry" ? "reject" : decision, reasons };
  if (rejected) return contradicts(rejected);
  if (decision === "approve") return { decision, reasons };

  const matter = matterOfSession(record.session, evidence);
  const earlierFindings = [...new Set(doubts.map(describeFinding))];
  const ruling = await convene(turn, {
    // A verdict is kept, so that checking the same files again asks no second reviewer.
    key: ["check", site.repository.commonDir, site.start.baseTree, evidence.work.tree, criteria, ...earlierFindings],
    matter: { ...matter, facts: { ...matter.facts, earlierFindings } },
    tools: reviewers,
    quorum: { reviewers: 1, consensus: "unanimous" },
    fresh: false,
  });
  const [unheard] = ruling.reasons.filter(({ code }) => code === "review_unavailable");
  return unheard ? { ...ruling, reasons: decide({ ...facts, reviewProblem: unheard.message }).reasons } : ruling;
}

/** They go into this record, so that the brief shows them and a decision on this session settles them. */
function adoptVerdicts({ record }: Turn, blocking: Precedent[]): Review[] {
  if (blocking.length === 0) return [];
  const reviews = new Map(
    blocking.flatMap((each) => lastReview(each.reviews)).map((review) => [digest(review), review]),
  );
  for (const review of reviews.values()) record.append({ type: "reviewed", review });
  const sessions = some(blocking.map(({ session }) => session));
  const note = `A reviewer has blocked these very files (session ${sessions}). Mend them, or overrule that with \`csa decide\` and check again.`;
  record.append({ type: "noted", note });
  return [...reviews.values()];
}

function contradicts({ session, rejection }: Precedent): Ruling {
  return escalate(
    "manager_decision",
    `You rejected this very change in session ${session}: "${rejection}". To take that back, approve it with \`csa decide\` and check again.`,
  );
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
