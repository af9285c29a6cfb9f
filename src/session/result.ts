import { writeWhole } from "../system/files.ts";
import { mapStrings } from "../system/json.ts";
import { oneLine } from "../system/text.ts";
import { formatToml } from "../system/toml.ts";
import { opinionTables } from "./kinds/opinion-view.ts";
import { authorDir, resultFile } from "./paths.ts";
import type { Session } from "./session.ts";
import { viewSession } from "./view.ts";

/** The runner's result.toml: the agent's report with measured figures in place of claimed ones, and the decision. */
export function writeResult(session: Session): void {
  const view = viewSession(session);
  const { result, report, clarification, artifacts } = session.accepted?.report ?? {};
  const [reason] = view.reasons;
  const approved = view.decision === "approve";
  const ownStatus = view.status !== "success" && view.status === reason?.code ? view.status : undefined;
  const commands = view.checks.filter(({ kind }) => kind === "command");
  const review = view.reviews.at(-1);
  const tables = {
    result: {
      status: approved ? "success" : (ownStatus ?? "error"),
      attempt_nonce: session.variables?.CSA_RESULT_TOML_ATTEMPT_NONCE ?? "",
      summary: view.summary ?? reason?.message,
      error_code: approved ? "" : (ownStatus && result?.error_code) || reason?.code,
      session_id: session.id,
    },
    report: {
      what_was_done: view.what_was_done ?? (approved ? reason?.message : undefined),
      key_decisions: report?.key_decisions,
      risks_identified: report?.risks_identified && view.risks,
      files_changed: view.changes.files.length,
      lines_added: view.changes.added,
      lines_removed: view.changes.removed,
      tests_passing: commands.length > 0 ? commands.every(({ passed }) => passed) : undefined,
    },
    timing: { started_at: session.createdAt, ended_at: session.updatedAt },
    tool: { name: view.tool },
    review: { author_tool: view.tool, reviewer_tool: review?.tool },
    artifacts: {
      todo_path: artifacts?.todo_path?.replace(/^\$\{?CSA_SESSION_DIR\}?/, () => authorDir(session.id)),
      commit_hash: view.commit ?? undefined,
      review_result: review?.verdict,
      paths: view.artifacts,
    },
    clarification: clarification && { ...clarification, questions: view.questions },
    ...opinionTables(view),
    pull_request: view.pull_request,
    decision: {
      decision: view.decision,
      decided_by: view.decided_by,
      reason_codes: view.reasons.map(({ code }) => code),
      reasons: view.reasons.map(({ message }) => message),
      landed: view.landed,
      attempts: view.attempts,
      next: view.next,
    },
  };
  // Managers grep this file, so no text may start a line of its own.
  writeWhole(resultFile(session.id), formatToml(mapStrings(tables, oneLine)));
}
