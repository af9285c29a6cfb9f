// A manager's change holds its children's too. A file is theirs while it is exactly as one of them delivered it, and
// no edit of the manager's lay beneath. Anything else in the change, the manager made itself.
import type { Move } from "../contracts/evidence.ts";
import { changedVersions } from "../workspace/objects.ts";
import type { Session } from "./session.ts";
import type { Turn } from "./turn.ts";

type Versions = Map<string, string>;

/** Before a child's approved work is moved into the manager's workspace. */
export async function noteDelivery(turn: Turn, move: Move): Promise<void> {
  if (!turn.record.session.task.role?.ownScope) return;
  const [before, after] = await Promise.all([versionsIn(turn, move.from), versionsIn(turn, move.to)]);
  const touched = new Set(undelivered(turn.record.session, before));
  deliver(turn, after, touched);
}

/** Before an attempt. Hooks, or a follow-up's newer base, may have made new versions of what was delivered. */
export async function carryDeliveries(turn: Turn): Promise<void> {
  const { task, work, ownFiles } = turn.record.session;
  if (!task.role?.ownScope || !work || !ownFiles) return;
  const versions = await versionsIn(turn, work.tree);
  // An edit of the manager's that is no longer at its path may have moved with a renamed file.
  if (ownFiles.every((file) => versions.has(file))) deliver(turn, versions, new Set(ownFiles));
}

/** The files of this snapshot that a manager changed itself. Undefined for any other author. */
export async function ownFilesIn(turn: Turn, tree: string): Promise<string[] | undefined> {
  const { session } = turn.record;
  return session.task.role?.ownScope && undelivered(session, await versionsIn(turn, tree));
}

function deliver({ record }: Turn, versions: Versions, touched: Set<string>): void {
  const files = undelivered(record.session, versions).filter((file) => !touched.has(file));
  if (files.length > 0) record.append({ type: "delivered", versions: files.map((file) => nameOf(file, versions)) });
}

function undelivered({ delivered }: Session, versions: Versions): string[] {
  const known = new Set(delivered);
  return [...versions.keys()].filter((file) => !known.has(nameOf(file, versions)));
}

/** It names the base's version too, so that what was delivered on one base does not count on another. */
function nameOf(file: string, versions: Versions): string {
  return `${versions.get(file)} ${file}`;
}

function versionsIn({ site }: Turn, tree: string): Promise<Versions> {
  return changedVersions(site.repository, site.start.baseTree, tree);
}
