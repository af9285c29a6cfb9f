import type { Move, Work } from "../../contracts/evidence.ts";
import type { Turn } from "../../session/turn.ts";
import { ToolError } from "../../system/errors.ts";
import { oneLine, some } from "../../system/text.ts";
import { type Caller, commitOf, type View } from "../../workspace/caller.ts";
import { applyMove, inTheWay } from "../../workspace/move.ts";
import { commitMessage, commitTree, keep } from "../../workspace/objects.ts";
import { isOn, type Repository } from "../../workspace/repository.ts";
import type { Plan } from "./plan.ts";

/** Work that has passed the hooks and checks, and the commit that it sat on. */
export interface Passed {
  work: Work;
  parent: string;
}

/** Moves the caller's files, inside `withView`. Returns what is in the way, if anything is. */
export async function applyPlan(
  { site, record }: Turn,
  caller: Caller,
  view: View,
  plan: Plan,
  passed: Passed,
): Promise<string | undefined> {
  const { repository, session } = site;
  const move: Move = { from: plan.onto, to: passed.work.tree, head: view.head };
  const blocked = await inTheWay(view, move);
  if (blocked.length > 0) return `Landing would overwrite ${some(blocked.map(oneLine))}, which git does not track.`;
  try {
    if (plan.as === "commit" && move.from !== move.to) move.commit = await commitOnto(repository, view.head, passed);
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return `The commit could not be made: ${oneLine(error.message)}`;
  }
  const amongUncommitted = plan.as === "edits" && caller.repository !== undefined;
  // What the change replaces is in no commit of the user's, so it is kept where `csa session clean` does not look.
  if (amongUncommitted) await keep(repository, "before", session, await commitOf(view));

  record.append({ type: "landing", move });
  const objection = await applyMove(caller, view, move, `csa: land ${session}`);
  if (objection !== undefined) return `git refused: ${oneLine(objection)}`;
  const commit = plan.as === "commit" ? (move.commit ?? view.head) : passed.work.commit;
  record.append({ type: "landed", as: plan.as, commit });
  const note = `It builds on uncommitted work, so it was not committed. Your files as they were: refs/csa/before/${session}.`;
  if (amongUncommitted) record.append({ type: "noted", note });
  return undefined;
}

/** The very commit that was checked, unless it needs another parent or a signature. */
async function commitOnto(repository: Repository, head: string, { work, parent }: Passed): Promise<string> {
  const sign = isOn(repository, "commit.gpgsign");
  if (parent === head && !sign) return work.commit;
  const message = await commitMessage(repository, work.commit);
  return commitTree(repository, { tree: work.tree, parent: head, message, sign });
}
