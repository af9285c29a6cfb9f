import type { CheckResult, Evidence, Work } from "../contracts/evidence.ts";
import { standingFindings } from "../contracts/review.ts";
import { reviewTriggers } from "../decision/triggers.ts";
import type { Baseline } from "../evidence/baseline.ts";
import { namesArtifact } from "../evidence/check.ts";
import { falseClaims } from "../evidence/claims.ts";
import { namedLeftovers } from "../evidence/leftovers.ts";
import { measure, type Subject } from "../evidence/measure.ts";
import { runOriginalChecks } from "../evidence/original-checks.ts";
import { deletedUncommitted } from "../evidence/uncommitted.ts";
import { authorDir } from "../session/paths.ts";
import { CARRY_ON, managerMessages } from "../session/prompts.ts";
import type { Session } from "../session/session.ts";
import type { Turn } from "../session/turn.ts";
import { tryGit } from "../system/git.ts";
import { keep } from "../workspace/objects.ts";
import type { Workspace } from "../workspace/pool.ts";
import { allCriteria, reviewAsked } from "./criteria.ts";

/** Checks that a kind of session adds to those of its packet. */
export type Inspect = (turn: Turn) => CheckResult[];

/** Measures the saved work of an attempt that reported success, and finds out whether it needs a review. */
export async function gatherEvidence(
  turn: Turn,
  workspace: Workspace,
  { baseline, inspect }: { baseline: () => Promise<Baseline>; inspect?: Inspect },
): Promise<{ evidence: Evidence; triggers: string[] }> {
  const { site, record } = turn;
  const { task, work, accepted, commits, depth, ignored, createdAt } = record.session;
  if (!work || !accepted) throw new Error("There is nothing to measure.");
  const subject = subjectOf(record.session, work);
  // Before the checks, which leave files of their own.
  const left = { root: workspace.root, ignored: ignored?.files ?? [], since: Date.parse(createdAt) };
  const leftovers = await namedLeftovers(site, work, left);
  const measured = await measure(site, { ...subject, baseline });
  const claims = await falseClaims(accepted.report, {
    change: work.change,
    commits,
    sessionDir: subject.variables.CSA_SESSION_DIR,
    workspace: workspace.root,
    isSaved: async (file) =>
      (await tryGit(site.repository, ["cat-file", "-e", `${work.commit}:${file}`])).exitCode === 0,
  });
  const evidence: Evidence = {
    ...measured,
    checks: [...measured.checks, ...(inspect?.(turn) ?? [])],
    falseClaims: claims,
  };
  evidence.originalChecks = await runOriginalChecks(site, subject, evidence);
  const followUpIgnored = ignoresFollowUp(record.session, evidence.work);
  if (followUpIgnored) record.append({ type: "noted", note: "The follow-up changed nothing." });
  const triggers = reviewTriggers({
    evidence,
    leftovers,
    followUpIgnored,
    blockedBefore: standingFindings(record.session.reviews).length > 0,
    deletesUncommitted: await deletedUncommitted(site, evidence.work),
    asked: reviewAsked(record.session),
    settings: task.config.review,
    risksStated: accepted.report.report?.risks_identified !== undefined,
    criteria: allCriteria(record.session),
    mayLeaveNoChange: task.readOnly || task.doneWhen.some(namesArtifact),
  });
  // A child's change is reviewed once, as part of its parent's.
  const found = { evidence, triggers: depth === 1 ? triggers : [] };
  await recordEvidence(turn, found);
  return found;
}

/** What proved the earlier work says nothing about what the manager has asked for since. */
function ignoresFollowUp(session: Session, { tree, change }: Work): boolean {
  return (
    session.approvedBefore === tree &&
    change.files.length > 0 &&
    managerMessages(session).followUps.at(-1)?.text !== CARRY_ON
  );
}

export function subjectOf({ id, task, depth, variables, accepted, ownFiles }: Session, work: Work): Subject {
  return {
    task,
    work,
    base: task.start.base,
    ownFiles,
    layer1: depth === 1,
    report: accepted,
    variables: variables ?? { CSA_SESSION_DIR: authorDir(id) },
  };
}

export async function recordEvidence(
  { site, record }: Turn,
  found: { evidence: Evidence; triggers: string[] },
): Promise<void> {
  const { commit } = found.evidence.work;
  if (commit !== record.session.work?.commit) await keep(site.repository, site.session, "checked", commit);
  record.append({ type: "measured", ...found });
}
