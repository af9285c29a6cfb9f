import { lastReview } from "../contracts/review.ts";
import type { SessionJson } from "../contracts/session-json.ts";
import { head, oneLine, printable, some } from "../system/text.ts";
import { viewPlanOrBatch } from "./kinds/batch-view.ts";
import { viewOpinion } from "./kinds/opinion-view.ts";
import { viewPullRequest } from "./kinds/pull-request.ts";
import { nextCommand } from "./next.ts";
import { receiptFile, resultFile } from "./paths.ts";
import { hasChange, type Session } from "./session.ts";

const MAX_TEXT_BYTES = 4000;
const MAX_ITEMS = 50;

/** What `--json` prints, and what the brief is made from. */
export function viewSession(session: Session): SessionJson {
  const { id, state, work, evidence, landed } = session;
  const ruling = state === "done" ? session.ruling : undefined;
  const { result, report, clarification } = session.accepted?.report ?? {};
  const choice = session.choice ?? session.task.tools[0];
  const { files = [], added = 0, removed = 0 } = work?.change ?? {};
  const original = evidence?.originalChecks;
  const hooks = evidence?.hooks ?? "skipped";
  return {
    session: id,
    kind: session.kind,
    parent: session.parent,
    role: session.task.role?.name ?? null,
    title: session.title,
    repository: session.root,
    created_at: session.createdAt,
    state,
    pid: state === "done" ? null : session.supervisor.pid,
    decision: ruling?.decision ?? null,
    decided_by: ruling?.by ?? null,
    reasons: ruling?.reasons ?? [],
    status: result?.status ?? null,
    summary: result ? bounded(result.summary) : null,
    what_was_done: report?.what_was_done ? bounded(report.what_was_done) : null,
    risks: boundedList(report?.risks_identified),
    questions: boundedList(clarification?.questions),
    checks: (evidence?.checks ?? []).map(({ text, kind, passed, passedOnBase = null }) => {
      return { text, kind, passed, passed_on_base: passedOnBase };
    }),
    original_checks: original ? { files: original.files, failed: original.failed.map(({ text }) => text) } : null,
    hooks: typeof hooks === "string" ? hooks : "failed",
    changes: { files, added, removed },
    commit: landed?.commit ?? (hasChange(session) && work ? work.commit : null),
    landed: landed !== undefined,
    landed_as: landed?.as ?? null,
    attempts: session.attempts,
    tool: choice?.tool ?? "",
    model: choice?.model ?? null,
    confinement: session.confinement,
    review_triggers: session.triggers,
    reviews: standingReviews(session).map(({ tool, family, sameFamily, tree, verdict, findings }) => ({
      tool,
      family,
      tree,
      verdict,
      same_family: sameFamily,
      findings: findings.slice(0, MAX_ITEMS).map((finding) => ({ ...finding, summary: bounded(finding.summary) })),
    })),
    children: session.children,
    usage: session.usage,
    artifacts: session.artifacts,
    notes: [...noteOnIgnored(session), ...session.notes],
    result_path: resultFile(id),
    receipt_path: ruling && session.signed ? receiptFile(id) : null,
    next: nextCommand(session),
    ...viewOpinion(session),
    ...viewPullRequest(session),
    ...viewPlanOrBatch(session),
  };
}

function noteOnIgnored({ ignored }: Session): string[] {
  if (!ignored) return [];
  const kept = ignored.commit ? `It is kept in commit ${ignored.commit.slice(0, 10)}.` : "Git could not keep it.";
  return [`Left out of the change, as git ignores it: ${some(ignored.files.map(oneLine), 5)}. ${kept}`];
}

function standingReviews({ kind, reviews, evidence }: Session): Session["reviews"] {
  return kind === "review" ? reviews : lastReview(reviews.filter(({ tree }) => tree === evidence?.work.tree));
}

function bounded(text: string): string {
  return head(printable(text), MAX_TEXT_BYTES);
}

function boundedList(texts: string[] = []): string[] {
  const rest = texts.length - MAX_ITEMS;
  return [...texts.slice(0, MAX_ITEMS).map(bounded), ...(rest > 0 ? [`(${rest} more in the report)`] : [])];
}
