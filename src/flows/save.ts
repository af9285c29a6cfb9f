import type { Snapshot } from "../contracts/evidence.ts";
import { ownFilesIn } from "../session/authorship.ts";
import type { Turn } from "../session/turn.ts";
import { lstat } from "../system/files.ts";
import { head, printable } from "../system/text.ts";
import { readHistory } from "../workspace/history.ts";
import { commitTree, keep } from "../workspace/objects.ts";
import { lease, reservedSlot, unreserve, type Workspace } from "../workspace/pool.ts";
import { captureWorkspace } from "../workspace/snapshot.ts";

const MAX_SUMMARY_BYTES = 2000;

/** Saves the workspace as one commit in the caller's repository, also when the session is being cancelled. */
export async function save(turn: Turn, workspace: Workspace): Promise<Snapshot> {
  const { record, site } = turn;
  const { id, attempts, accepted, title, commitMessage } = record.session;
  const reading = readHistory({ ...site, signal: AbortSignal.timeout(60_000) }, workspace).catch(() => undefined);
  const captured = await captureWorkspace(site, workspace).finally(() => reading);
  const history = await reading;
  // Few agents add a git-ignored file, so the files are captured without waiting to hear of one.
  const { tree, change, unsaved } = history?.forced.length
    ? await captureWorkspace(site, workspace, history.forced)
    : captured;
  const summary = head(printable(accepted?.report.result.summary ?? "").trim(), MAX_SUMMARY_BYTES);
  const message = history?.message ?? commitMessage ?? (summary || title);
  const commit = await commitTree(site.repository, { tree, parent: site.start.base, message });
  await keep(site.repository, id, `attempt-${attempts}`, commit);
  const setAside = history?.setAside ?? [];
  for (const aside of setAside) await keep(site.repository, id, `aside/${aside.slice(0, 10)}`, aside);
  if (setAside.length > 0)
    record.append({
      type: "noted",
      note: `The agent left work in a stash or on another branch. It is kept under refs/csa/${id}/aside/, and is no part of the change.`,
    });
  const snapshot = { commit, tree, change, unsaved };
  const ownFiles = await ownFilesIn(turn, tree);
  record.append({
    type: "saved",
    snapshot,
    setAside,
    ownFiles,
    commits: history?.commits ?? [],
    message: history?.message,
  });
  if (unsaved.length === 0) unreserve(workspace.slot);
  return snapshot;
}

/** Saves what an attempt that was cut short left in its workspace. */
export async function rescue(turn: Turn): Promise<void> {
  const slot = reservedSlot(turn.record.session);
  if (!slot) return;
  const workspace = lease(turn.site, "agent", slot);
  try {
    // A workspace that someone deleted would read as a change that removes every file.
    if (workspace.slot === slot && lstat(workspace.root)) await save(turn, workspace);
  } finally {
    workspace.release();
  }
}
