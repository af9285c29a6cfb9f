// Trees and commits in the caller's object store. Nothing here touches a checkout.
import type { Change, Work } from "../contracts/evidence.ts";
import { ToolError } from "../system/errors.ts";
import { type Checkout, entries, git, tryGit } from "../system/git.ts";
import { holdLfsContent, releaseLfsContent } from "./lfs.ts";
import { digestRawDiff } from "./raw-diff.ts";
import type { Repository } from "./repository.ts";

export const DIFF = ["diff-tree", "-r", "--no-renames", "--ignore-submodules=none"];

export async function measureChange(at: Checkout, from: string, to: string): Promise<Change> {
  const change: Change = { files: [], added: 0, removed: 0, binary: [] };
  if (from === to) return change;
  const args = [...DIFF, "--find-renames", "--raw", "--numstat", "-z", from, to];
  const output = entries(await git({ ...at, encoding: "latin1" }, args));
  const { digest, end } = digestRawDiff(output);
  const fields = output.slice(end).map((field) => Buffer.from(field, "latin1").toString());
  for (let index = 0; index < fields.length; index++) {
    const [added, removed, ...name] = (fields[index] ?? "").split("\t");
    // A rename has no name of its own, and its two paths follow.
    const files = name.join("\t") ? [name.join("\t")] : fields.slice(index + 1, (index += 2) + 1);
    change.files.push(...files);
    if (added === "-") change.binary.push(...files);
    change.added += Number(added) || 0;
    change.removed += Number(removed) || 0;
  }
  change.files.sort();
  return { ...change, digest };
}

/** `filter` is git's: A for added, D for deleted, a lower-case letter for all but those. */
export async function changedPaths(at: Checkout, from: string, to: string, filter?: string): Promise<string[]> {
  if (from === to) return [];
  return entries(
    await git(at, [...DIFF, "--name-only", "-z", ...(filter ? [`--diff-filter=${filter}`] : []), from, to]),
  );
}

/** Each path that differs, with its mode and blob on both sides. */
export async function changedVersions(at: Checkout, from: string, to: string): Promise<Map<string, string>> {
  const fields = from === to ? [] : entries(await git(at, [...DIFF, "--raw", "-z", from, to]));
  return new Map(fields.flatMap((path, index) => (index % 2 === 1 ? [[path, fields[index - 1] ?? ""]] : [])));
}

export interface Lines {
  added: string[];
  removed: string[];
}

/** The lines that differ in text files, or in one of them. */
export async function changedLines(at: Checkout, from: string, to: string, pathspec: string): Promise<Lines> {
  const marks = ["--output-indicator-new=>", "--output-indicator-old=<"];
  const patch = await git(at, [...DIFF, "--find-renames", "--unified=0", ...marks, from, to, "--", pathspec]);
  const rows = patch.split("\n");
  const marked = (mark: string): string[] => rows.flatMap((row) => (row[0] === mark ? row.slice(1) : []));
  return { added: marked(">"), removed: marked("<") };
}

export async function writePatch(at: Checkout, from: string, to: string, file: string): Promise<void> {
  await git(at, [...DIFF, "--patch", "--find-renames", `--output=${file}`, from, to]);
}

/** Whether `commit` is `tip` or one of its ancestors. */
export async function isAncestor(at: Checkout, commit: string, tip: string): Promise<boolean> {
  return (await tryGit(at, ["merge-base", "--is-ancestor", commit, tip])).exitCode === 0;
}

export interface NewCommit {
  tree: string;
  parent: string;
  message: string;
  sign?: boolean;
}

export function commitTree(at: Checkout, { tree, parent, message, sign }: NewCommit): Promise<string> {
  return git(at, ["commit-tree", sign ? "-S" : "--no-gpg-sign", "-p", parent, tree], `${message.trim()}\n`);
}

export async function makeWork(at: Checkout, next: NewCommit): Promise<Work> {
  const [commit, change] = await Promise.all([commitTree(at, next), measureChange(at, next.parent, next.tree)]);
  return { commit, tree: next.tree, change };
}

export function commitMessage(at: Checkout, commit: string): Promise<string> {
  return git(at, ["log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%B", commit, "--"]);
}

/** The tree `onto`, with the change that the commit made to its base. Conflicts are left in it as markers. */
export async function replay(
  at: Checkout,
  change: { base: string; commit: string },
  onto: string,
): Promise<{ tree: string; conflicts: string[] }> {
  // merge-tree in git 2.39 cannot be told the merge base, so it is given two commits that share it.
  const ours = await commitTree(at, { tree: onto, parent: change.base, message: "The caller's files" });
  const merged = await tryGit(at, [
    "merge-tree",
    "--write-tree",
    "--name-only",
    "--no-messages",
    "-z",
    ours,
    change.commit,
  ]);
  const [tree, ...conflicts] = entries(merged.stdout);
  // Exit 1 means a conflict or an error, and only the tree tells them apart.
  if (!tree) throw new ToolError(`git merge-tree failed: ${merged.stderr}`);
  return { tree, conflicts: merged.exitCode === 0 || conflicts.length > 0 ? conflicts : ["a renamed folder"] };
}

/** Keeps a commit of this session from `git gc` and `git lfs prune`. */
export async function keep(at: Repository, session: string, name: string, commit: string): Promise<void> {
  await git(at, ["update-ref", `refs/csa/${session}/${name}`, commit]);
  await holdLfsContent(at, session, commit);
}

export async function forget(at: Checkout, session: string): Promise<void> {
  const deletions = await git(at, ["for-each-ref", "--format=delete %(refname)", `refs/csa/${session}/`]);
  if (deletions) await git(at, ["update-ref", "--stdin"], `${deletions}\n`);
  releaseLfsContent(at, session);
}
