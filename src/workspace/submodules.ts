import path from "node:path";
import { digest } from "../system/digest.ts";
import { list, lstat } from "../system/files.ts";
import { type Checkout, entries, git, tryGit } from "../system/git.ts";
import { some } from "../system/text.ts";
import { WORKSPACE_SETTINGS } from "./pool.ts";
import { openRepository, type Repository } from "./repository.ts";
import { type Indexed, mayTrackSubmodule } from "./tracked.ts";

interface Outer {
  /** The caller's checkout. */
  source: string;
  /** The workspace's. */
  root: string;
  slot: string;
}

/** The submodules in a checkout's index: folder to commit. */
export async function gitlinks(at: Indexed): Promise<Map<string, string>> {
  if (!mayTrackSubmodule(at)) return new Map();
  const links = `\0${await git(at, ["ls-files", "--stage", "-z"])}`.matchAll(/(?<=\0)160000 (\w+) \d\t([^\0]+)/g);
  return new Map(Array.from(links, ([, commit = "", folder = ""]) => [folder, commit]));
}

/** The caller's submodule and its place in the workspace, if the caller has it at this commit. */
export async function submoduleOf(
  { source, root, slot }: Outer,
  folder: string,
  commit: string,
): Promise<{ repository: Repository; checkout: Indexed } | undefined> {
  if (!lstat(path.join(source, folder, ".git"))) return undefined;
  const repository = await openRepository(path.join(source, folder));
  if ((await tryGit(repository, ["cat-file", "-e", commit])).exitCode !== 0) return undefined;
  const inner = path.join(root, folder);
  const index = path.join(slot, `index-${digest(inner)}`);
  return { repository, checkout: { root: inner, gitDir: repository.gitDir, index, settings: WORKSPACE_SETTINGS } };
}

/** A checkout in a workspace, and those of its submodules at any depth. `source` is the caller's counterpart. */
export async function checkoutsIn(source: string, checkout: Indexed & { slot: string }): Promise<Checkout[]> {
  const { root, slot } = checkout;
  const found: Checkout[] = [checkout];
  for (const [folder, commit] of await gitlinks(checkout)) {
    const inner = await submoduleOf({ source, root, slot }, folder, commit);
    if (inner) found.push(...(await checkoutsIn(inner.repository.root, { ...inner.checkout, slot })));
  }
  return found;
}

/** Edits inside these submodules, in words. A commit of the outer repository cannot hold them. */
export async function submoduleEdits(outer: Outer, links: Map<string, string>): Promise<string[]> {
  const edits: string[] = [];
  for (const [folder, commit] of links) {
    const root = path.join(outer.root, folder);
    if (!lstat(root)?.isDirectory()) {
      edits.push(`the removal of the submodule ${folder}`);
      continue;
    }
    const inner = await submoduleOf(outer, folder, commit);
    const files = inner
      ? entries(await git(inner.checkout, ["ls-files", "-mo", "--exclude-standard", "-z"]))
      : list(root);
    if (files.length > 0) edits.push(`${some(files.map((file) => `${folder}/${file}`))} in the submodule ${folder}`);
    if (!inner) continue;
    const nested = await gitlinks(inner.checkout);
    edits.push(...(await submoduleEdits({ ...outer, source: inner.repository.root, root }, nested)));
  }
  return edits;
}
