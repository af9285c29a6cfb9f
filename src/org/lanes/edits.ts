// A lane's part of what is uncommitted in the shared checkout.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../system/errors.ts";
import { copyIndex } from "../../system/files.ts";
import { type Checkout, entries, git, gitOnPaths, objectId } from "../../system/git.ts";
import type { Repository } from "../../workspace/repository.ts";
import type { Claim } from "./claims.ts";
import { keyOf } from "./keys.ts";

/** An index that holds HEAD and the lane's edits, and nothing that others have staged. */
export interface Staged {
  at: Checkout & { index: string };
  head: string;
  tree: string;
  /** The claimed files that git shows as changed. */
  files: string[];
  /** The changed files that are not claimed by the lane. */
  others: string[];
}

interface Edit {
  file: string;
  staged: boolean;
  unstaged: boolean;
}

const STATUS = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"];

/** Whether these claims are on a file itself, and not just on another with the same key. */
export function holds(claims: readonly Claim[]): (file: string) => boolean {
  const byKey = new Map(claims.map((claim) => [claim.key, claim]));
  return (file) => {
    const claim = byKey.get(keyOf(file));
    return claim !== undefined && (claim.subjects?.includes(file) ?? true);
  };
}

export async function uncommittedFiles(repository: Repository, claims: readonly Claim[]): Promise<string[]> {
  return claims.length === 0 ? [] : namesOf(await editsIn(repository)).filter(holds(claims));
}

/** The real index is left alone, so a crash leaves no lock on it. No two may use the same `name` at once. */
export async function withStaged<T>(
  repository: Repository,
  { claims, name }: { claims: readonly Claim[]; name: string },
  action: (staged: Staged) => T | Promise<T>,
): Promise<T> {
  const { root, gitDir } = repository;
  const at = { root, gitDir, index: path.join(gitDir, `csa-${name}-index`) };
  const head = await objectId(repository, "HEAD");
  if (!head) throw new UserError("This branch has no commit yet.", "Make a first one with git.");
  try {
    fs.rmSync(`${at.index}.lock`, { force: true });
    copyIndex(path.join(gitDir, "index"), at.index);
    const [edits, isOwn] = [await editsIn(at), holds(claims)];
    const [own, others] = [edits.filter(({ file }) => isOwn(file)), edits.filter(({ file }) => !isOwn(file))];
    await gitOnPaths(at, ["reset", "-q", head], namesOf(others.filter(({ staged }) => staged)));
    const unstaged = namesOf(own.filter((edit) => edit.unstaged)).map((file) => `${file}\0`);
    await git(at, ["update-index", "--add", "--remove", "-z", "--stdin"], unstaged.join(""));
    return await action({
      at,
      head,
      tree: await git(at, ["write-tree"]),
      files: namesOf(own),
      others: namesOf(others),
    });
  } finally {
    fs.rmSync(at.index, { force: true });
  }
}

/** Hook managers stash or reset whatever is not staged, which here is the work of lanes that are still editing. */
export async function hideOthers({ at, others }: Staged, claims: readonly Claim[]): Promise<void> {
  const [edited, claimed] = [new Set(others), holds(claims)];
  const hidden = entries(await git(at, ["ls-files", "-z"])).filter((file) => edited.has(file) || claimed(file));
  await git(at, ["update-index", "--skip-worktree", "-z", "--stdin"], hidden.map((file) => `${file}\0`).join(""));
}

/** Untracked files come last, so a file that has become a folder is removed before that is filled. */
async function editsIn(at: Checkout): Promise<Edit[]> {
  return entries(await git(at, ["--no-optional-locks", ...STATUS])).map((entry) => ({
    file: entry.slice(3).replace(/\/$/, ""),
    staged: !/^[ ?]/.test(entry),
    unstaged: entry[1] !== " ",
  }));
}

function namesOf(edits: readonly Edit[]): string[] {
  return [...new Set(edits.map(({ file }) => file))];
}
