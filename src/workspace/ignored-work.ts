// An agent may write a file that git ignores without noticing, and the next use of its workspace deletes that.
import fs from "node:fs";
import path from "node:path";
import type { IgnoredWork } from "../contracts/evidence.ts";
import {
  blockedFolder,
  canAccess,
  copyIndex,
  isWithin,
  list,
  lstat,
  remove,
  untrustedText,
  walk,
} from "../system/files.ts";
import { entries, git, gitOnPaths } from "../system/git.ts";
import { redact } from "../system/secrets.ts";
import { isCopy } from "./copy.ts";
import { provided } from "./files.ts";
import { readInstall } from "./install-record.ts";
import { commitTree } from "./objects.ts";
import { compiledAmong, isOutput } from "./output.ts";
import type { Workspace } from "./pool.ts";
import type { Site } from "./site.ts";
import { trackedFiles } from "./tracked.ts";

/** Whatever is more was not written by hand. */
const MOST_FILES = 50;
const MOST_BYTES = 1024 * 1024;

/** The git-ignored files of a workspace that look like work, and not like a tool's output. */
export async function findIgnoredWork(site: Site, workspace: Workspace): Promise<string[]> {
  const { root } = workspace;
  const callers = (file: string): string => path.join(site.repository.root, file);
  const given = [...provided(site, workspace), ...(readInstall(workspace)?.generated ?? [])];
  const mayBeWork = (entry: string): boolean => !given.some((own) => isWithin(own, entry)) && !isOutput(root, entry);
  const filesIn = (folder: string): string[] => {
    const inner = (file: string): string => path.relative(root, file);
    // A commit cannot hold the files of another repository.
    const enters = (below: string): boolean => mayBeWork(`${inner(below)}/`) && !list(below).includes(".git");
    const files = enters(path.join(root, folder)) ? Array.from(walk(path.join(root, folder), enters), inner) : [];
    // If the caller has some of them too, a build fills this folder.
    return files.length > MOST_FILES || files.some((file) => lstat(callers(file))) ? [] : files;
  };

  const flags = ["--others", "--ignored", "--exclude-standard", "--directory", "-z"];
  const listed = entries(await git(workspace, ["ls-files", ...flags]));
  const found = [...new Set(listed.flatMap((entry) => (entry.endsWith("/") ? filesIn(entry) : entry)))].filter(
    (file) => mayBeWork(file) && isHarmlessText(path.join(root, file)) && !isCopy(path.join(root, file), callers(file)),
  );
  if (found.length === 0) return [];
  const compiled = new Set(compiledAmong(found, [...(await trackedFiles(workspace)).keys()]));
  return found.filter((file) => !compiled.has(file)).slice(0, MOST_FILES);
}

/** A file may be ignored because it holds a secret, which must not get into a commit. */
function isHarmlessText(file: string): boolean {
  const text = canAccess(file, fs.constants.R_OK) ? untrustedText(file, MOST_BYTES) : undefined;
  return text !== undefined && !text.includes("\0") && redact(text) === text;
}

/** Adds these files to the snapshot, in a commit of their own. The workspace's index stays as it is. */
export async function commitIgnored(workspace: Workspace, files: string[], snapshot: string): Promise<IgnoredWork> {
  const copy = { ...workspace, index: `${workspace.index}.ignored` };
  copyIndex(workspace.index, copy.index);
  try {
    await gitOnPaths(copy, ["add", "--force"], files);
    const tree = await git(copy, ["write-tree"]);
    const commit = await commitTree(copy, { tree, parent: snapshot, message: "Git-ignored files of the agent" });
    return { files, commit };
  } catch {
    // Git refuses some names and encodings, which is no reason to lose the change.
    return { files };
  } finally {
    remove(copy.index);
  }
}

/** For a follow-up, or the parent of a child, which goes on from this work. It replaces nothing. */
export async function restoreIgnored(workspace: Workspace, { files, commit }: IgnoredWork): Promise<void> {
  const { root } = workspace;
  const missing = files.filter((file) => !blockedFolder(root, file) && !lstat(path.join(root, file)));
  if (commit) await gitOnPaths(workspace, ["restore", `--source=${commit}`, "--worktree"], missing);
}
