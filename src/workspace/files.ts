// Makes a workspace hold exactly one commit's files, and what the runner adds to them.
import fs from "node:fs";
import path from "node:path";
import { list, remove } from "../system/files.ts";
import { git, THEN } from "../system/git.ts";
import { convertsAsBefore } from "./conversion.ts";
import { copyInto } from "./copy.ts";
import { isBelow } from "./folder.ts";
import { writeGitDirectory } from "./git-directory.ts";
import { findHooks, hooksPathIn, ignoredHookFiles, installHooks, pinnedHome } from "./hooks.ts";
import { readInstall } from "./install-record.ts";
import { restoreLfsContent } from "./lfs.ts";
import type { Workspace } from "./pool.ts";
import type { Site } from "./site.ts";
import { gitlinks, submoduleOf } from "./submodules.ts";
import type { Indexed } from "./tracked.ts";

export interface Layout {
  /** The commit whose files the workspace holds. */
  files: string;
  /** Its HEAD. What the files have beyond it shows as staged. */
  head: string;
  /** Use the caller's hook scripts even where the files have others. */
  pinHooks?: boolean;
}

/** The untracked files that may stay: the dependencies, or also everything that git ignores. */
type Spare = "dependencies" | "ignored";

export async function placeFiles(
  site: Site,
  workspace: Workspace,
  layout: Layout,
  spare: Spare = "dependencies",
): Promise<void> {
  const { repository } = site;
  restoreLfsContent(repository);
  const kept = spare === "ignored" ? provided(site, workspace) : lasting(workspace);
  const place = async (): Promise<boolean> => {
    await reset(workspace, workspace, { source: repository.root, commit: layout.files, spare, kept });
    return convertsAsBefore(repository, workspace);
  };
  // Starting from nothing would lose what setup has made for this use, and the checks would run without it.
  const mayStartOver = spare === "dependencies" || !readInstall(workspace);
  if (!(await (mayStartOver ? place().catch(() => false) : place()))) {
    // Whatever an agent or a crash left that git cannot undo, starting from nothing gets past it.
    for (const name of list(workspace.slot)) if (name !== "reserved") remove(path.join(workspace.slot, name));
    await place();
  }

  const hooks = findHooks(repository);
  const hookFiles = await ignoredHookFiles(repository, hooks);
  const pinned = layout.pinHooks ?? false;
  writeGitDirectory(repository, {
    root: workspace.root,
    index: workspace.index,
    head: layout.head,
    branch: site.start.branch,
    excludes: ignorePatterns([
      ...provided(site, workspace),
      ...hookFiles,
      ...(hooks.home ? [pinnedHome(hooks.home)] : []),
    ]),
    hooksPath: hooksPathIn(repository, hooks, workspace.root, pinned),
  });
  installHooks(repository, hooks, workspace.root, pinned);
  // Over what is there, which an install script of the change's may have disarmed.
  for (const file of hookFiles) copyInto(workspace.root, file, path.join(repository.root, file), "all");
  for (const file of site.config.run.copy) copyInto(workspace.root, file, path.join(repository.root, file), "missing");
}

/** What the runner and setup put into a workspace. None of it is ever part of a change. */
export function provided(site: Site, workspace: Workspace): string[] {
  return [...copiedPaths(site), ...lasting(workspace), ...(readInstall(workspace)?.unignored ?? [])];
}

export function copiedPaths({ config }: Site): string[] {
  return config.run.copy.map((file) => path.normalize(file).replace(/\/$/, ""));
}

/** Patterns for those of the workspace's paths that lie in this checkout: its root, or a submodule. */
export function ignorePatterns(files: readonly string[], checkout = "."): string[] {
  return files
    .filter((file) => isBelow(checkout, file))
    .map((file) => (checkout === "." ? file : file.slice(checkout.length + 1)))
    .map((file) => `/${file.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}`);
}

function lasting(workspace: Workspace): string[] {
  const install = readInstall(workspace);
  return install ? [...install.dependencies, ...install.targets] : [];
}

interface Reset {
  /** The caller's counterpart of the checkout. */
  source: string;
  commit: string;
  spare: Spare;
  kept: string[];
}

async function reset(workspace: Workspace, checkout: Indexed, to: Reset): Promise<void> {
  const isNew = fs.mkdirSync(checkout.root, { recursive: true }) !== undefined;
  const kept = ignorePatterns(to.kept, path.relative(workspace.root, checkout.root) || ".");
  const clean = [to.spare === "ignored" ? "-ffdq" : "-ffdqx", ...kept.flatMap((pattern) => ["-e", pattern])];
  const write = ["read-tree", "--reset", "-u", to.commit];
  await git(checkout, isNew ? write : [...write, THEN, "clean", ...clean]);
  for (const [folder, head] of await gitlinks(checkout)) {
    const inner = await submoduleOf({ source: to.source, root: checkout.root, slot: workspace.slot }, folder, head);
    if (inner) {
      await reset(workspace, inner.checkout, { ...to, source: inner.repository.root, commit: head });
      writeGitDirectory(inner.repository, { ...inner.checkout, head, branch: null });
    } else {
      // Git looks away from a submodule's folder, so it would keep whatever an earlier task left there.
      remove(path.join(checkout.root, folder));
      fs.mkdirSync(path.join(checkout.root, folder));
    }
  }
}
