import path from "node:path";
import type { Change } from "../contracts/evidence.ts";
import type { Report } from "../contracts/report.ts";
import { isWithin, lstat } from "../system/files.ts";
import { head, oneLine } from "../system/text.ts";

export interface Truth {
  change: Change;
  /** Every commit that the session's agents, or the runner for them, have made. */
  commits: readonly string[];
  sessionDir: string;
  /** The agent's workspace, and whether the saved work has a path. */
  workspace: string;
  isSaved: (file: string) => Promise<boolean>;
}

/** What the report claims that is not so, in words. */
export async function falseClaims({ report, artifacts }: Report, truth: Truth): Promise<string[]> {
  const quoted = (text: string): string => `"${head(oneLine(text), 200)}"`;
  const hash = artifacts?.commit_hash?.trim().toLowerCase();
  const todo = artifacts?.todo_path?.trim();
  const claims: string[] = [];
  if (hash && !(hash.length >= 4 && truth.commits.some((commit) => commit.startsWith(hash)))) {
    claims.push(`commit_hash ${quoted(hash)} names no commit of this session. Leave it out if you made none.`);
  }
  if (todo && !(await exists(todo, truth))) claims.push(`todo_path ${quoted(todo)} does not exist.`);
  if (report?.files_changed && truth.change.files.length === 0) {
    claims.push(`files_changed is ${report.files_changed}, but no file of the repository changed.`);
  }
  if (report?.tests_passing === false) claims.push("The status is success, but tests_passing is false.");
  return claims;
}

async function exists(written: string, { sessionDir, workspace, isSaved }: Truth): Promise<boolean> {
  if (/\p{Cc}/u.test(written) || written.length > 1000) return false;
  const file = written
    .replace(/^\$\{?CSA_SESSION_DIR\}?/, () => sessionDir)
    .replace(/^\$\{?CSA_PROJECT_ROOT\}?/, () => workspace);
  const inWorkspace = path.resolve(workspace, file);
  // The workspace is reused, so a file there lasts only if it was saved.
  if (isWithin(workspace, inWorkspace) && (await isSaved(path.relative(workspace, inWorkspace)))) return true;
  const elsewhere = path.resolve(sessionDir, file);
  return !isWithin(workspace, elsewhere) && lstat(elsewhere) !== undefined;
}
