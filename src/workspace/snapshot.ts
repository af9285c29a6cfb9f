import fs from "node:fs";
import path from "node:path";
import type { Change } from "../contracts/evidence.ts";
import { ToolError } from "../system/errors.ts";
import { isWithin, lstat } from "../system/files.ts";
import { type Checkout, git, gitOnPaths, THEN, tryGit } from "../system/git.ts";
import { oneLine } from "../system/text.ts";
import { copiedPaths, provided } from "./files.ts";
import { changedPaths, measureChange } from "./objects.ts";
import type { Workspace } from "./pool.ts";
import type { Site } from "./site.ts";
import { gitlinks, submoduleEdits } from "./submodules.ts";

export interface Captured {
  tree: string;
  change: Change;
  /** Edits that the tree does not hold, in words. */
  unsaved: string[];
}

/** Writes a checkout's files, untracked ones too, to its index and as a tree. Also returns what git could not add. */
export async function captureTree(
  at: Checkout,
  skip: Iterable<string> = [],
): Promise<{ tree: string; errors: string[] }> {
  const pathspecs = [...skip].map((folder) => `:(exclude,literal)${folder}`);
  const add = ["add", "--all", "--sparse", "--ignore-errors", "--no-warn-embedded-repo", "--", ...pathspecs];
  const { exitCode, stdout, stderr } = await tryGit(at, [...add, THEN, "write-tree"]);
  // Exit 1 says that some files could not be added.
  if (exitCode > 1) throw new ToolError(`git add failed: ${stderr}`);
  const errors = stderr.split("\n").filter((line) => /^error: |^warning: could not open/.test(line));
  return { tree: exitCode === 0 ? stdout : await git(at, ["write-tree"]), errors };
}

/** A workspace's files against the base. `forced` are git-ignored files that the agent added on purpose. */
export async function captureWorkspace(site: Site, workspace: Workspace, forced: string[] = []): Promise<Captured> {
  const { repository, start } = site;
  const { root, slot } = workspace;
  fs.mkdirSync(root, { recursive: true });
  const links = await gitlinks(workspace);
  const present = forced.filter((file) => lstat(path.join(root, file))?.isDirectory() === false);
  await gitOnPaths(workspace, ["add", "--force"], present);
  // To add a submodule git runs `git status` in it, which would obey a config that the agent wrote.
  let { tree, errors } = await captureTree(workspace, links.keys());
  let change = await measureChange(repository, start.base, tree);

  const nested = [...(await gitlinks(workspace)).keys()].filter((folder) => !links.has(folder));
  const own = provided(site, workspace);
  const copied = copiedPaths(site);
  // A copied folder may also be tracked, and then a new file in it is the agent's.
  const isOwn = (file: string): boolean =>
    own.some((given) => isWithin(given, file) && (!copied.includes(given) || lstat(path.join(repository.root, file))));
  const added = change.files.some(isOwn) ? await changedPaths(repository, start.base, tree, "A") : [];
  const strays = [...nested, ...added.filter(isOwn)];
  if (strays.length > 0) {
    await git(workspace, ["update-index", "--force-remove", "-z", "--stdin"], `${strays.join("\0")}\0`);
    tree = await git(workspace, ["write-tree"]);
    change = await measureChange(repository, start.base, tree);
  }
  const unsaved = [
    ...errors.map((line) => `what git could not add (${oneLine(line)})`),
    ...nested.filter((folder) => !isOwn(folder)).map((folder) => `the git repository in ${folder}`),
    ...(await submoduleEdits({ source: repository.root, root, slot }, links)),
  ];
  return { tree, change, unsaved };
}
