import { oneLine, some } from "../../system/text.ts";
import type { View } from "../../workspace/caller.ts";
import { changedPaths } from "../../workspace/objects.ts";
import { operationUnderWay } from "../../workspace/repository.ts";
import type { Site } from "../../workspace/site.ts";

export interface Plan {
  as: "commit" | "edits";
  /** The tree that the change goes onto: HEAD's for a commit, the caller's files for edits. */
  onto: string;
}

/** How a change to these files would land on what the caller has now, or why it cannot. Changes nothing. */
export async function planLanding(
  { repository, start }: Site,
  view: View,
  files: readonly string[],
  { asEdits, sameBranch }: { asEdits: boolean; sameBranch: boolean },
): Promise<Plan | { conflict: string }> {
  const named = (files: string[]): string => some(files.map(oneLine));
  let as: Plan["as"] = "edits";
  if (view.files.root === repository.root) {
    const branchName = (branch: string | null): string => branch?.replace("refs/heads/", "") ?? "a detached HEAD";
    if (sameBranch && view.branch !== start.branch) {
      return {
        conflict: `The task was dispatched on ${branchName(start.branch)}, and the checkout is now on ${branchName(view.branch)}.`,
      };
    }
    const operation = operationUnderWay(repository);
    if (operation) return { conflict: `A ${operation} is in progress: finish or abort it first.` };

    const uncommitted = new Set(await changedPaths(repository, view.headTree, view.tree));
    const shared = files.filter((file) => uncommitted.has(file));
    const builtOn = new Set(shared.length > 0 ? await changedPaths(repository, start.head, start.origin) : []);
    const editedSince = shared.filter((file) => !builtOn.has(file));
    if (editedSince.length > 0)
      return { conflict: `${named(editedSince)} changed after the dispatch: commit or stash that first.` };
    if (!asEdits && shared.length === 0) as = "commit";
  }

  return { as, onto: as === "commit" ? view.headTree : view.tree };
}
