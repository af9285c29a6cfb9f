// How a pull request shows in the JSON, in result.toml and in the next command.
import type { SessionJson } from "../../contracts/session-json.ts";
import { UserError } from "../../system/errors.ts";
import { count, shellWord } from "../../system/text.ts";
import type { Session } from "../session.ts";

/** The fields that differ from those of a run. */
export function viewPullRequest({ pullRequest }: Session): Partial<SessionJson> {
  if (!pullRequest) return {};
  const { number, url, base, head, rounds, reviewed_by, fallback, ci, merged } = pullRequest;
  const done = [
    `At ${head.slice(0, 10)}`,
    rounds > 0 && `after ${count(rounds, "round")} of fixes`,
    reviewed_by && `reviewed by ${reviewed_by}`,
    merged && `merged into ${base}`,
  ];
  return {
    summary: url && `Pull request ${url}`,
    what_was_done: url && `${done.filter(Boolean).join(", ")}.`,
    pull_request: { number, url, base, head, rounds, reviewed_by, fallback, ci, merged },
  };
}

export function nextAfterPullRequest({ pullRequest, ruling }: Session): string {
  const { next = "csa pr", merged, base = "" } = pullRequest ?? {};
  if (merged) return `git switch ${shellWord(base)} && git pull`;
  return ruling?.decision === "approve" ? `${next} --merge` : next;
}

/** For the commands that take a session's work. */
export function hasNoWork(session: Session, exitCode: 1 | 2 = 2): UserError {
  return new UserError(
    `Session ${session.id} attends a pull request, and has no work of its own.`,
    `Its fixes are the sessions under it. To go on, run: ${nextAfterPullRequest(session)}`,
    exitCode,
  );
}
