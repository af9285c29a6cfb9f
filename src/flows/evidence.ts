import type { Evidence, Work } from "../contracts/evidence.ts";
import { reviewTriggers } from "../decision/triggers.ts";
import type { Baseline } from "../evidence/baseline.ts";
import { namesArtifact } from "../evidence/check.ts";
import { falseClaims } from "../evidence/claims.ts";
import { measure, type Subject } from "../evidence/measure.ts";
import { authorDir } from "../session/paths.ts";
import type { Session } from "../session/session.ts";
import type { Turn } from "../session/turn.ts";
import { tryGit } from "../system/git.ts";
import { keep } from "../workspace/objects.ts";
import type { Workspace } from "../workspace/pool.ts";
import { allCriteria, reviewAsked } from "./criteria.ts";

/** Measures the saved work of an attempt that reported success, and finds out whether it needs a review. */
export async function gatherEvidence(
  turn: Turn,
  workspace: Workspace,
  baseline: () => Promise<Baseline>,
): Promise<{ evidence: Evidence; triggers: string[] }> {
  const { site, record } = turn;
  const { task, work, accepted, commits, depth } = record.session;
  if (!work || !accepted) throw new Error("There is nothing to measure.");
  const subject = subjectOf(record.session, work);
  const measured = await measure(site, { ...subject, baseline });
  const claims = await falseClaims(accepted.report, {
    change: work.change,
    commits,
    sessionDir: subject.variables.CSA_SESSION_DIR,
    workspace: workspace.root,
    isSaved: async (file) =>
      (await tryGit(site.repository, ["cat-file", "-e", `${work.commit}:${file}`])).exitCode === 0,
  });
  const evidence = { ...measured, falseClaims: claims };
  const triggers = reviewTriggers({
    evidence,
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

export function subjectOf({ id, task, depth, variables, accepted }: Session, work: Work): Subject {
  return {
    task,
    work,
    base: task.start.base,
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
