// An agent may write a file that git ignores without noticing, and the next use of its workspace deletes that.
import fs from "node:fs";
import path from "node:path";
import { SOURCE_FILE } from "../contracts/paths.ts";
import { canAccess, copyIndex, isWithin, lstat, remove, walk } from "../system/files.ts";
import { entries, git, gitOnPaths } from "../system/git.ts";
import { isCopy } from "./copy.ts";
import { provided } from "./files.ts";
import { readInstall } from "./install-record.ts";
import { commitTree } from "./objects.ts";
import type { Workspace } from "./pool.ts";
import type { Site } from "./site.ts";

const DOCUMENT = /\.(md|csv|example)$/i;

/** Folders and files that tools write. */
const OUTPUT =
  /(^|\/)(\.[^/]*|__pycache__|node_modules|venv|vendor|target|dist|build|out|obj|coverage|htmlcov|logs?|te?mp|[^/]*-(reports?|results))\/|-lock\.\w+$/i;

/** Whatever is more was not written by hand. */
const MOST_FILES = 50;
const MOST_BYTES = 1024 * 1024;

/** The git-ignored files of a workspace that look like work, and not like a tool's output. */
export async function findIgnoredWork(site: Site, workspace: Workspace): Promise<string[]> {
  const here = (file: string): string => path.join(workspace.root, file);
  const callers = (file: string): string => path.join(site.repository.root, file);
  const given = [...provided(site, workspace), ...(readInstall(workspace)?.generated ?? [])];
  const mayBeWork = (entry: string): boolean => !OUTPUT.test(entry) && !given.some((own) => isWithin(own, entry));
  const filesIn = (folder: string): string[] => {
    const inner = (file: string): string => path.relative(workspace.root, file);
    const enters = (below: string): boolean => mayBeWork(`${inner(below)}/`);
    const files = Array.from(walk(here(folder), enters), inner);
    // If the caller has some of them too, a build fills this folder.
    return files.length > MOST_FILES || files.some((file) => lstat(callers(file))) ? [] : files;
  };
  const isWork = (file: string): boolean => {
    const stats = mayBeWork(file) && (SOURCE_FILE.test(file) || DOCUMENT.test(file)) ? lstat(here(file)) : undefined;
    if (!stats?.isFile() || stats.size > MOST_BYTES) return false;
    return canAccess(here(file), fs.constants.R_OK) && !isCopy(here(file), callers(file));
  };

  const listing = await git(workspace, [
    "ls-files",
    "--others",
    "--ignored",
    "--exclude-standard",
    "--directory",
    "-z",
  ]);
  const files = entries(listing)
    .filter(mayBeWork)
    .flatMap((entry) => (entry.endsWith("/") ? filesIn(entry) : entry));
  return [...new Set(files)].filter(isWork).slice(0, MOST_FILES);
}

/** Adds these files to the snapshot, in a commit of their own. The workspace's index stays as it is. */
export async function commitIgnored(workspace: Workspace, files: readonly string[], snapshot: string): Promise<string> {
  const copy = { ...workspace, index: `${workspace.index}.ignored` };
  copyIndex(workspace.index, copy.index);
  try {
    await gitOnPaths(copy, ["add", "--force"], files);
    const tree = await git(copy, ["write-tree"]);
    return await commitTree(copy, { tree, parent: snapshot, message: "Git-ignored files of the agent" });
  } finally {
    remove(copy.index);
  }
}
