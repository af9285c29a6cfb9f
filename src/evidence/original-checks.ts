// A change that edits its own checks may pass because of that. So they also run as they were before it.
import type { Evidence, OriginalChecks } from "../contracts/evidence.ts";
import { graft } from "../workspace/graft.ts";
import { changedPaths, commitTree } from "../workspace/objects.ts";
import { prepare } from "../workspace/prepare.ts";
import { logging, type Site } from "../workspace/site.ts";
import { listChecks, runChecks } from "./check.ts";
import { withCheckWorkspace } from "./check-workspace.ts";
import type { Subject } from "./measure.ts";

/** Undefined if no existing file of the checks changed, or if the change fails as it is and so needs no second look. */
export async function runOriginalChecks(
  site: Site,
  { task, base, layer1, variables }: Subject,
  { work, checks: results, checkFiles }: Evidence,
): Promise<OriginalChecks | undefined> {
  const { repository } = site;
  const checks = listChecks(task, true).filter(({ kind, source }) => kind === "command" && source !== "runner");
  const passes = results.length > 0 && results.every(({ passed }) => passed);
  if (!layer1 || !passes || checks.length === 0 || checkFiles.length === 0) return undefined;
  const existed = new Set(await changedPaths(repository, base, work.commit, "a"));
  const files = checkFiles.filter((file) => existed.has(file));
  if (files.length === 0) return undefined;

  const tree = await graft(repository, work.tree, files, base);
  const commit = await commitTree(repository, { tree, parent: base, message: "The change, with the base's checks" });
  return withCheckWorkspace(site, async (workspace) => {
    const setup = await prepare(site, workspace, { files: commit, head: commit });
    if (setup) return { files, failed: [{ text: "setup", failure: `failed. ${setup}` }] };
    const outcomes = await runChecks(logging(site, "as-it-was"), workspace, checks, { commit, variables });
    const failed = checks.flatMap(({ text }, index) => {
      const failure = outcomes[index]?.failure;
      return failure ? [{ text, failure }] : [];
    });
    return { files, failed };
  });
}
