// The only code that writes to the caller's files.

import fs from "node:fs";
import path from "node:path";
import { nanoid } from "nanoid";
import type { Move } from "../contracts/evidence.ts";
import { digest } from "../system/digest.ts";
import { messageOf } from "../system/errors.ts";
import { blockedFolder, isWithin, lstat, readText, walk, writeWhole } from "../system/files.ts";
import { type Checkout, entries, git, gitOnPaths, tryGit } from "../system/git.ts";
import { withLock } from "../system/lock.ts";
import { statePath } from "../system/state.ts";
import { sweep } from "../system/sweep.ts";
import type { Caller, View } from "./caller.ts";
import { changedPaths, isAncestor } from "./objects.ts";
import { WORKSPACE_SETTINGS } from "./pool.ts";
import { isOn, type Repository } from "./repository.ts";

/** Acts on the caller's files while no other session does. A move that a crash cut short is undone first. */
export function withView<T>(caller: Caller, action: (view: View) => T | Promise<T>): Promise<T> {
  return withLock([`checkout-${digest(caller.root)}`], undefined, async () => {
    const index = statePath("views", nanoid());
    fs.mkdirSync(path.dirname(index), { recursive: true });
    try {
      await undoUnfinishedMove(caller, index);
      return await action(await caller.look(index));
    } finally {
      fs.rmSync(index, { force: true });
    }
  });
}

/** Untracked files where the move would write. Git overwrites those that it ignores without a word. */
export async function inTheWay({ files }: View, { from, to }: Move): Promise<string[]> {
  const [added, deleted] = await Promise.all([changedPaths(files, from, to, "A"), changedPaths(files, from, to, "D")]);
  const leaving = new Set(deleted);
  const occupants = (file: string): string[] => {
    const stats = lstat(path.join(files.root, file));
    if (stats?.isDirectory())
      return [...walk(path.join(files.root, file))].map((inner) => path.relative(files.root, inner));
    return stats ? [file] : [];
  };
  const found = added.flatMap((file) => blockedFolder(files.root, file) ?? occupants(file));
  // A name that is not UTF-8 cannot be looked up by its decoded form, but git's own listing decodes alike.
  const garbled = added.filter((file) => file.includes("\uFFFD"));
  const others = garbled.length > 0 ? entries(await git(files, ["ls-files", "--others", "-z"])) : [];
  found.push(...others.filter((other) => garbled.some((file) => isWithin(other, file) || isWithin(file, other))));
  return [...new Set(found)].filter((file) => !leaving.has(file));
}

/** Makes the move whole or not at all, inside `withView`. Returns git's objection, if it has one. */
export async function applyMove(caller: Caller, view: View, move: Move, reflog: string): Promise<string | undefined> {
  // An edit outside a sparse checkout's folders has no commit to hold it, so its file has to be written.
  const files = { ...view.files, settings: WORKSPACE_SETTINGS };
  const at = { ...((move.commit && caller.repository) || files), owner: mover(caller) };
  if (!move.commit && caller.repository && isOn(caller.repository, "core.sparsecheckout")) {
    const absent = (await changedPaths(files, move.from, move.to, "D")).find(
      (file) => !lstat(path.join(files.root, file)),
    );
    if (absent) return `${absent} lies outside the sparse checkout, so only a commit can delete it.`;
  }
  await caller.expect?.(move);
  writeWhole(journal(caller), JSON.stringify(move));
  const objection = await writeMove(at, move, reflog).catch(messageOf);
  if (objection === undefined) fs.rmSync(journal(caller));
  else await undoUnfinishedMove(caller, view.files.index);
  // A git that was killed may have moved HEAD first.
  return objection !== undefined && move.commit && (await isAncestor(at, move.commit, "HEAD")) ? undefined : objection;
}

async function writeMove(at: Checkout, move: Move, reflog: string): Promise<string | undefined> {
  // read-tree takes a file that was only touched for an edited one, unless the index is refreshed.
  if (move.commit) await tryGit(at, ["update-index", "-q", "--refresh"]);
  // It changes just the paths that differ, and refuses before the first write if one of them has other edits.
  let step = await tryGit(at, ["read-tree", "-m", "-u", move.from, move.to]);
  if (step.exitCode === 0 && move.commit)
    step = await tryGit(at, ["update-ref", "-m", reflog, "HEAD", move.commit, move.head]);
  return step.exitCode === 0 ? undefined : step.stderr;
}

/** Whether a move that may have been interrupted took place. */
export async function hasMoved(view: View, move: Move): Promise<boolean> {
  if (move.commit) return isAncestor(view.files, move.commit, view.head);
  const differing = new Set(await changedPaths(view.files, move.to, view.tree));
  return !(await changedPaths(view.files, move.from, move.to)).some((file) => differing.has(file));
}

async function undoUnfinishedMove(caller: Caller, index: string): Promise<void> {
  const text = readText(journal(caller));
  if (text === undefined) return;
  const move: Move = JSON.parse(text);
  await sweep(mover(caller));
  const { head, tree, files: looked } = await caller.look(index);
  // The names go back to git, and may not be UTF-8.
  const files: Checkout = { ...looked, encoding: "latin1" };
  // HEAD moves last, so if it has moved there is nothing to undo, or the user has built on what there is.
  if (head === move.head) {
    const paths = await changedPaths(files, move.from, move.to);
    const moved = new Set(await changedPaths(files, move.from, tree));
    // A file that is neither the old one nor the new one, missing or just begun, is the user's edit and stays.
    const begun = (file: string): boolean =>
      lstat(Buffer.concat([Buffer.from(`${files.root}/`), Buffer.from(file, "latin1")]))?.size === 0;
    const edited = new Set((await changedPaths(files, move.to, tree, "d")).filter((file) => !begun(file)));
    const written = paths.filter((file) => moved.has(file) && !edited.has(file));
    await gitOnPaths(files, ["restore", `--source=${move.from}`, "--staged", "--worktree"], written);
    if (move.commit && caller.repository) await unstage({ ...caller.repository, encoding: "latin1" }, move);
  }
  fs.rmSync(journal(caller));
}

/** The index is written in one step, so it has all of the move or none. With none, what is staged is the user's. */
async function unstage(repository: Repository, move: Move): Promise<void> {
  const paths = await changedPaths(repository, move.from, move.to);
  const staged = await git(repository, ["diff-index", "--cached", "--name-only", "--no-renames", "-z", move.to]);
  const differing = new Set(staged.split("\0"));
  await gitOnPaths(
    repository,
    ["reset", "-q", move.head],
    paths.filter((file) => !differing.has(file)),
  );
}

function mover(caller: Caller): string {
  return `move/${digest(caller.root)}`;
}

function journal(caller: Caller): string {
  return statePath("moves", `${digest(caller.root)}.json`);
}
