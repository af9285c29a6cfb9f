import type { Work } from "../contracts/evidence.ts";
import type { Start } from "../contracts/task.ts";
import { hasChange, type Session } from "../session/session.ts";
import { commitOf, type View } from "../workspace/caller.ts";
import { commitMessage, keep, makeWork, replay } from "../workspace/objects.ts";
import { reservedSlot } from "../workspace/pool.ts";
import type { Repository } from "../workspace/repository.ts";

export interface Beginning {
  start: Start;
  /** The work so far, on the start's base. */
  carried?: Work;
}

/** The files to start from: the caller's, or the top of a batch's stack. */
export interface Seen extends Pick<View, "head" | "branch" | "tree">, Pick<Start, "foreign"> {
  commit(): Promise<string>;
}

export function seenIn(view: View): Seen {
  return { ...view, commit: () => commitOf(view) };
}

/** Where a dispatch begins: at what the caller sees, with a follow-up's work so far carried onto it. */
export async function begin(
  repository: Repository,
  { id, seen, origin }: { id: string; seen: Seen; origin?: string },
  earlier?: Session,
): Promise<Beginning> {
  const pending = earlier && !earlier.landed && hasChange(earlier) ? earlier.work : undefined;
  if (earlier) {
    const { start } = earlier.task;
    const onlyInWorkspace = reservedSlot(earlier) !== undefined;
    const unmoved = start.head === seen.head && start.baseTree === seen.tree;
    if (onlyInWorkspace || (pending && (unmoved || start.branch !== seen.branch))) return { start, carried: pending };
  }

  const { head, branch, tree, foreign } = seen;
  const base = await seen.commit();
  // HEAD has its reflog.
  if (base !== head) await keep(repository, id, "base", base);
  const start: Start = { head, branch, base, baseTree: tree, origin: origin ?? base, conflicts: [], foreign };
  if (!earlier || !pending) return { start };

  const merged = await replay(repository, { base: earlier.task.start.base, commit: pending.commit }, tree);
  const message = await commitMessage(repository, pending.commit);
  const carried = await makeWork(repository, { tree: merged.tree, parent: base, message });
  await keep(repository, id, "carried", carried.commit);
  return {
    start: { ...start, conflicts: [...new Set([...earlier.task.start.conflicts, ...merged.conflicts])] },
    carried,
  };
}
