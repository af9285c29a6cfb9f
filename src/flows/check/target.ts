// What `csa check` is asked to look at, as one commit on a base.
import path from "node:path";
import type { Work } from "../../contracts/evidence.ts";
import { foldersOf } from "../../contracts/paths.ts";
import type { Start } from "../../contracts/task.ts";
import { asPushed, type Commit, cleanMerges, readCommit, readRange } from "../../receipt/commits.ts";
import { UserError } from "../../system/errors.ts";
import { readText } from "../../system/files.ts";
import { entries, git } from "../../system/git.ts";
import { oneLine, some } from "../../system/text.ts";
import type { View } from "../../workspace/caller.ts";
import { graft } from "../../workspace/graft.ts";
import { changedPaths, commitMessage, makeWork, measureChange } from "../../workspace/objects.ts";
import { operationUnderWay, type Repository } from "../../workspace/repository.ts";
import type { OrderOf } from "../order.ts";
import { rangeSpan } from "../review/revisions.ts";

export interface Target {
  of: "edit" | "commit" | "range";
  label: string;
  start: Start;
  work: Work;
  /** The commits of a range that need a receipt each. */
  parts: Commit[];
  /** The trees that a merge brings in. */
  merged?: string[];
}

export async function targetOf({ request, repository }: OrderOf<"check">, view: View): Promise<Target> {
  const { commit, range, files } = request;
  if ([commit, range, files].filter(Boolean).length > 1)
    throw new UserError("--commit, --range and --file each say what to check.", "Give one of them.");
  const target = await (range
    ? rangeTarget(repository, view, range)
    : commit
      ? commitTarget(repository, view, await readCommit(asPushed(repository), commit))
      : editTarget(repository, view, files));
  if (target.work.change.files.length > 0) return target;
  throw new UserError(
    `There is nothing to check: ${target.label} changes no file.`,
    target.of === "edit" ? "For work that is committed, pass --commit HEAD or --range A..B." : "Name other commits.",
  );
}

export async function commitTarget(repository: Repository, view: View, commit: Commit): Promise<Target> {
  const { id, tree, parents, parentTree, merged } = commit;
  const base = commit.parent ?? (await git(repository, ["commit-tree", "--no-gpg-sign", "-m", "Nothing", parentTree]));
  const work =
    parents.length === 1
      ? { commit: id, tree, change: await measureChange(repository, base, tree) }
      : await makeWork(repository, { tree, parent: base, message: await commitMessage(repository, id) });
  // Setup gets the user's credentials on the origin alone, and the commit may be anyone's.
  const start = startAt(view, { base, baseTree: parentTree, origin: view.head });
  return { of: "commit", label: `commit ${id.slice(0, 10)}`, start, work, parts: [], merged };
}

async function rangeTarget(repository: Repository, view: View, range: string): Promise<Target> {
  const at = asPushed(repository);
  const { commits } = await readRange(at, range);
  if (commits.length === 1 && commits[0]) return commitTarget(repository, view, commits[0]);
  const [{ base = "", tip, label }, merges] = await Promise.all([
    rangeSpan(repository, range),
    cleanMerges(at, commits),
  ]);
  const [baseTree = "", tree = ""] = (await git(at, ["rev-parse", `${base}^{tree}`, `${tip}^{tree}`])).split("\n");
  const work = await makeWork(repository, { tree, parent: base, message: "The range, as one change" });
  const parts = commits.filter((commit) => commit.tree !== commit.parentTree && !merges.has(commit.id));
  return { of: "range", label, start: startAt(view, { base, baseTree, origin: view.head }), work, parts };
}

/** With `files`, the rest of the uncommitted work is left out, so that a commit of just those is covered. */
async function editTarget(repository: Repository, view: View, files: string[] | undefined): Promise<Target> {
  const { head, headTree } = view;
  const tree = files ? await graft(repository, headTree, await edited(repository, view, files), view.tree) : view.tree;
  const work = await makeWork(repository, { tree, parent: head, message: "Uncommitted work of the caller" });
  const start = startAt(view, { base: head, baseTree: headTree, origin: work.commit });
  const merged = operationUnderWay(repository) ? await merging(repository, work) : [];
  return { of: "edit", label: "the uncommitted edit", start, work, parts: [], merged };
}

/** The trees of a merge that is under way, once its conflicts are resolved. */
async function merging(repository: Repository, { change }: Work): Promise<string[]> {
  const unmerged = entries(await git(repository, ["diff-files", "--name-only", "--diff-filter=U", "-z"]));
  const open = change.files.filter((file) => unmerged.includes(file));
  if (open.length > 0)
    throw new UserError(`There is a conflict in ${some(open.map(oneLine))}.`, "Resolve it, and `git add` the files.");
  const heads = readText(path.join(repository.gitDir, "MERGE_HEAD"))?.match(/\w+/g);
  return heads ? (await git(repository, ["rev-parse", ...heads.map((id) => `${id}^{tree}`)])).split("\n") : [];
}

/** The changed files among these files and folders, which are absolute or start at the root. */
async function edited(repository: Repository, { headTree, tree }: View, named: string[]): Promise<string[]> {
  const fromRoot = (name: string): string => path.relative(repository.root, path.resolve(repository.root, name));
  const wanted = new Set(named.map(fromRoot));
  const found = new Set<string>();
  const files = (await changedPaths(repository, headTree, tree)).filter((file) => {
    const names = ["", file, ...foldersOf(file)].filter((name) => wanted.has(name));
    for (const name of names) found.add(name);
    return names.length > 0;
  });
  const unchanged = named.filter((name) => !found.has(fromRoot(name)));
  if (unchanged.length === 0) return files;
  throw new UserError(
    `There is no uncommitted edit in ${some(unchanged.map(fromRoot).map(oneLine))}.`,
    "`git status` shows the files that have one.",
  );
}

function startAt({ head, branch }: View, on: Pick<Start, "base" | "baseTree" | "origin">): Start {
  return { head, branch, ...on, conflicts: [] };
}
