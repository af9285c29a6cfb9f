import type { Snapshot } from "../contracts/evidence.ts";
import { ownFilesIn } from "../session/authorship.ts";
import type { Turn } from "../session/turn.ts";
import { lstat } from "../system/files.ts";
import { head, printable } from "../system/text.ts";
import { type History, NO_HISTORY, readHistory, wroteObjects } from "../workspace/history.ts";
import { commitIgnored, findIgnoredWork } from "../workspace/ignored-work.ts";
import { commitTree, keep } from "../workspace/objects.ts";
import { lease, reservedSlot, unreserve, type Workspace } from "../workspace/pool.ts";
import { type Captured, captureWorkspace } from "../workspace/snapshot.ts";

const MAX_SUMMARY_BYTES = 2000;

/** Saves the workspace as one commit in the caller's repository, also when the session is being cancelled. */
export async function save(turn: Turn, workspace: Workspace): Promise<Snapshot> {
  const { record, site } = turn;
  const { id, attempts, accepted, title, commitMessage } = record.session;
  const { tree, change, unsaved, history, leftOut } = await examine(turn, workspace);
  const summary = head(printable(accepted?.report.result.summary ?? "").trim(), MAX_SUMMARY_BYTES);
  const message = history.message ?? commitMessage ?? (summary || title);
  const commit = await commitTree(site.repository, { tree, parent: site.start.base, message });
  await keep(site.repository, id, `attempt-${attempts}`, commit);

  const ignored = leftOut.length > 0 ? await commitIgnored(workspace, leftOut, commit) : undefined;
  const setAside = history.setAside.concat(ignored?.commit ?? []);
  for (const aside of setAside) await keep(site.repository, id, `aside/${aside.slice(0, 10)}`, aside);
  if (history.setAside.length > 0)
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
    ignored,
    ownFiles,
    commits: history.commits,
    message: history.message,
  });
  if (unsaved.length === 0) unreserve(workspace.slot);
  return snapshot;
}

/** Few agents add a git-ignored file, so the files are captured without waiting to hear of one. */
async function examine(
  { site, record }: Turn,
  workspace: Workspace,
): Promise<Captured & { history: History; leftOut: string[] }> {
  const uncancelled = { ...site, signal: AbortSignal.timeout(60_000) };
  // Neither may stand in the way of the snapshot.
  const finding = record.session.task.readOnly ? Promise.resolve([]) : findIgnoredWork(site, workspace).catch(() => []);
  const read = (): Promise<History> => readHistory(uncancelled, workspace).catch(() => NO_HISTORY);
  const reading = wroteObjects(workspace) ? read() : finding.then((found) => (found.length > 0 ? read() : NO_HISTORY));
  const captured = await captureWorkspace(site, workspace).finally(() => Promise.all([reading, finding]));
  const history = await reading;
  const leftOut = (await finding).filter((file) => !history.forced.includes(file));
  const whole = history.forced.length > 0 ? await captureWorkspace(site, workspace, history.forced) : captured;
  return { ...whole, history, leftOut };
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
