import path from "node:path";
import { list, write } from "../system/files.ts";
import { findProgram } from "../system/programs.ts";
import { redact } from "../system/secrets.ts";
import { head, printable } from "../system/text.ts";
import { packCommand, unpack } from "./pack.ts";
import type { Workspace } from "./pool.ts";
import { runShell } from "./shell.ts";
import type { Site } from "./site.ts";

/** What an agent did with its own git. */
export interface History {
  commits: string[];
  /** That of its last commit. */
  message?: string;
  /** Git-ignored files that it staged or committed all the same. */
  forced: string[];
  /** Its stashes, and the tips of its branches that HEAD lacks. They are now in the caller's repository. */
  setAside: string[];
}

const MAX_MESSAGE_BYTES = 20_000;
const MOST_SET_ASIDE = 20;

const SCRIPT = `
"$GIT" rev-list --ignore-missing --all --reflog --max-count=1000 --stdin < "$KNOWN"; printf '\\0'
"$GIT" log --ignore-missing -1 --no-show-signature --format=%B HEAD --stdin < "$KNOWN"; printf '\\0'
"$GIT" rev-list --ignore-missing --walk-reflogs refs/stash 2>/dev/null
"$GIT" for-each-ref --format='%(objectname)' --no-merged HEAD refs/heads; printf '\\0'
"$GIT" ls-files --cached --ignored --exclude-standard -z`;

export const NO_HISTORY: History = { commits: [], forced: [], setAside: [] };

/** If not, it has no history, though it may have staged a git-ignored file out of an earlier commit. */
export function wroteObjects({ root }: Workspace): boolean {
  return list(path.join(root, ".git/objects")).some((name) => name !== "info");
}

/** Asked inside the sandbox, since a workspace's git config can run programs. */
export async function readHistory(site: Site, workspace: Workspace): Promise<History> {
  const known = path.join(workspace.slot, "known-commits");
  write(known, [site.start.base, ...(site.repository.refs.match(/^\w+/gm) ?? [])].map((id) => `^${id}\n`).join(""));
  const run = async (command: string): Promise<Buffer> => {
    const env = { GIT: findProgram("git") ?? "git", KNOWN: known };
    return (await runShell(site, workspace, { name: "history", network: "private", capture: true, command, env }))
      .stdout;
  };
  const [all = "", message = "", apart = "", ...forced] = (await run(SCRIPT)).toString().split("\0");
  const ids = (text: string): string[] => text.match(/^[0-9a-f]{40,64}$/gm) ?? [];
  const commits = ids(all);
  const setAside = ids(apart)
    .filter((commit) => commits.includes(commit))
    .slice(0, MOST_SET_ASIDE);
  if (setAside.length > 0) await unpack(site.repository, await run(packCommand('"$GIT"', setAside, site.start.base)));
  return {
    commits,
    setAside,
    message: head(redact(printable(message)).trim(), MAX_MESSAGE_BYTES) || undefined,
    forced: forced.filter(Boolean),
  };
}
