import path from "node:path";
import type { HookFailure, Work } from "../contracts/evidence.ts";
import { lstat, write } from "../system/files.ts";
import { git, tryGit } from "../system/git.ts";
import { findProgram } from "../system/programs.ts";
import { head, oneLine } from "../system/text.ts";
import { placeFiles } from "../workspace/files.ts";
import { changedPaths, commitMessage, makeWork } from "../workspace/objects.ts";
import { packCommand, unpack } from "../workspace/pack.ts";
import type { Workspace } from "../workspace/pool.ts";
import { prepare } from "../workspace/prepare.ts";
import type { ShellResult } from "../workspace/shell.ts";
import type { Site } from "../workspace/site.ts";
import { runJudged } from "./check-workspace.ts";

const PRE_COMMIT = `"$CSA_GIT" hook run --ignore-missing pre-commit >&2`;

// Some hooks reformat files and then fail, asking to be run again. The pack follows a line with the commit's id.
const COMMIT = `
commit() {
  [ -z "$CSA_UNWORDED" ] || ${PRE_COMMIT} || return
  "$CSA_GIT" commit --quiet --allow-empty --cleanup=whitespace --file "$CSA_MESSAGE" \${CSA_UNWORDED:+--no-verify} >&2
}
restage() { "$CSA_GIT" diff --cached --name-only --diff-filter=d -z | "$CSA_GIT" update-index --remove -z --stdin; }
before=$("$CSA_GIT" write-tree)
commit || { restage && [ "$("$CSA_GIT" write-tree)" != "$before" ] && commit; } || exit 1
"$CSA_GIT" rev-parse HEAD && ${packCommand('"$CSA_GIT"', ["HEAD"], '"$CSA_BASE"')}`;

export interface Hooked {
  base: string;
  work: Work;
  /** Whether DONE WHEN names the hook, so that mending it is the task. */
  named: boolean;
  /** Whether the change edits the hooks' own files. */
  touched: boolean;
  /** Whether the message is the runner's stand-in for one that the user has yet to write, and so not for a hook to judge. */
  unworded: boolean;
}

/** Commits the staged work with the caller's hooks on. Returns the work as the hooks left it, or their refusal. */
export async function commitWithHooks(site: Site, workspace: Workspace, hooked: Hooked): Promise<Work | HookFailure> {
  const { base, work, named, touched } = hooked;
  const staged = { files: work.commit, head: base };
  if (touched) await placeFiles(site, workspace, { ...staged, pinHooks: true }, "ignored");
  const outcome = await commit(site, workspace, hooked);
  if ("commit" in outcome || pastPreCommit(workspace)) return outcome;
  if ((named && !touched) || !(await failsWithoutChange(site, workspace, hooked))) return outcome;
  if (!named) return { ...outcome, preexisting: true };
  // The caller's hook is broken, and the change sets out to mend it.
  await prepare(site, workspace, staged);
  return commit(site, workspace, hooked);
}

async function commit(site: Site, workspace: Workspace, { base, work, unworded }: Hooked): Promise<Work | HookFailure> {
  const { repository } = site;
  const [messageFile, proposed] = [path.join(workspace.slot, "message"), await commitMessage(repository, work.commit)];
  write(messageFile, proposed);
  const { failure, stdout } = await runHook(site, workspace, COMMIT, {
    CSA_MESSAGE: messageFile,
    CSA_BASE: base,
    CSA_UNWORDED: unworded ? "1" : "",
  });
  if (failure) {
    return { output: pastPreCommit(workspace) ? `${failure}\n${aboutMessage(proposed)}` : failure, preexisting: false };
  }

  const lineEnd = stdout.indexOf("\n");
  const made = /^[0-9a-f]+$/.exec(stdout.toString("utf8", 0, lineEnd))?.[0];
  if (!made) throw new Error("The commit made with the hooks could not be read back.");
  await unpack(repository, stdout.subarray(lineEnd + 1));
  const [tree, message] = await Promise.all([
    git(repository, ["rev-parse", `${made}^{tree}`]),
    commitMessage(repository, made),
  ]);
  await storeFiltered(workspace, await changedPaths(repository, work.tree, tree, "d"));
  // Made again, so that it is one commit on the base whatever a post-commit hook did.
  return makeWork(repository, { tree, parent: base, message });
}

/** Tried with nothing staged and with the change's undoing staged, since either alone can upset a sound hook. */
async function failsWithoutChange(site: Site, workspace: Workspace, { base, work }: Hooked): Promise<boolean> {
  for (const head of [base, work.commit]) {
    await prepare(site, workspace, { files: base, head });
    if (!(await runHook(site, workspace, PRE_COMMIT)).failure) return false;
  }
  return true;
}

function runHook(site: Site, workspace: Workspace, command: string, variables = {}): Promise<ShellResult> {
  const env = { CSA_GIT: findProgram("git") ?? "git", ...variables };
  // Hook managers fetch their tools on first use.
  return runJudged(site, workspace, {
    name: "hooks",
    shown: "git commit",
    network: "host",
    command,
    env,
    capture: true,
  });
}

/** Git writes this file only once pre-commit has passed. */
function pastPreCommit({ root }: Workspace): boolean {
  return lstat(path.join(root, ".git/COMMIT_EDITMSG")) !== undefined;
}

function aboutMessage(message: string): string {
  return `It is the message that was refused, "${head(oneLine(message), 200)}". That comes from the last commit (\`git commit --amend\` changes it), or from the summary if there is none.`;
}

/** Git LFS has kept what a hook wrote in the workspace's `.git`, and the commit holds only a pointer to it. */
async function storeFiltered(workspace: Workspace, files: readonly string[]): Promise<void> {
  const present = files.filter((file) => lstat(path.join(workspace.root, file))?.isFile());
  if (present.length > 0)
    await tryGit(workspace, ["update-index", "--add", "-z", "--stdin"], `${present.join("\0")}\0`);
}
