// Makes a workspace hold exactly one commit's files, and what the runner adds to them.
import fs from "node:fs";
import path from "node:path";
import { list, remove } from "../system/files.ts";
import { type Checkout, git } from "../system/git.ts";
import { copyInto } from "./copy.ts";
import { writeGitDirectory } from "./git-directory.ts";
import { findHooks, hooksPathIn, installHooks, pinnedHome } from "./hooks.ts";
import { readInstall } from "./install-record.ts";
import type { Workspace } from "./pool.ts";
import type { Site } from "./site.ts";
import { gitlinks, submoduleOf } from "./submodules.ts";

export interface Layout {
  /** The commit whose files the workspace holds. */
  files: string;
  /** Its HEAD. What the files have beyond it shows as staged. */
  head: string;
  /** Use the caller's hook scripts even where the files have others. */
  pinHooks?: boolean;
}

/** `spare` names the untracked files that may stay: the dependencies, or also everything that git ignores. */
export async function placeFiles(
  site: Site,
  workspace: Workspace,
  layout: Layout,
  spare: "dependencies" | "ignored" = "dependencies",
): Promise<void> {
  const { repository } = site;
  const kept = spare === "ignored" ? provided(site, workspace) : (readInstall(workspace)?.dependencies ?? []);
  const clean = [...(spare === "ignored" ? [] : ["-x"]), ...kept.flatMap((file) => ["-e", ignorePattern(file)])];
  try {
    await reset(workspace, workspace.slot, { source: repository.root, commit: layout.files, clean });
  } catch {
    // Whatever an agent or a crash left that git cannot undo, starting from nothing gets past it.
    for (const name of list(workspace.slot)) if (name !== "reserved") remove(path.join(workspace.slot, name));
    await reset(workspace, workspace.slot, { source: repository.root, commit: layout.files, clean });
  }

  const hooks = findHooks(repository);
  const pinned = layout.pinHooks ?? false;
  writeGitDirectory(repository, {
    root: workspace.root,
    index: workspace.index,
    head: layout.head,
    branch: site.start.branch,
    excludes: [...provided(site, workspace), ...(hooks.home ? [pinnedHome(hooks.home)] : [])].map(ignorePattern),
    hooksPath: hooksPathIn(repository, hooks, workspace.root, pinned),
  });
  installHooks(repository, hooks, workspace.root, pinned);
  for (const file of site.config.run.copy) copyInto(workspace.root, file, path.join(repository.root, file), "missing");
}

/** What the runner and setup put into a workspace. None of it is ever part of a change. */
export function provided(site: Site, workspace: Workspace): string[] {
  const install = readInstall(workspace);
  const copied = site.config.run.copy.map((file) => path.normalize(file).replace(/\/$/, ""));
  return [...copied, ...(install?.dependencies ?? []), ...(install?.unignored ?? [])];
}

export function ignorePattern(file: string): string {
  return `/${file.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}`;
}

interface Reset {
  /** The caller's counterpart of the checkout. */
  source: string;
  commit: string;
  clean: string[];
}

async function reset(
  checkout: Checkout & { index: string },
  slot: string,
  { source, commit, clean }: Reset,
): Promise<void> {
  const isNew = fs.mkdirSync(checkout.root, { recursive: true }) !== undefined;
  await git(checkout, ["read-tree", "--reset", "-u", commit]);
  if (!isNew) await git(checkout, ["clean", "-ffdq", ...clean]);
  for (const [folder, head] of await gitlinks(checkout)) {
    const inner = await submoduleOf({ source, root: checkout.root, slot }, folder, head);
    if (inner) {
      await reset(inner.checkout, slot, { source: inner.repository.root, commit: head, clean: ["-x"] });
      writeGitDirectory(inner.repository, { ...inner.checkout, head, branch: null });
    } else {
      // Git looks away from a submodule's folder, so it would keep whatever an earlier task left there.
      remove(path.join(checkout.root, folder));
      fs.mkdirSync(path.join(checkout.root, folder));
    }
  }
}
