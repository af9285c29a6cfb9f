import fs from "node:fs";
import { Remote } from "../cluster/remote.ts";
import type { Cleaned } from "../contracts/request.ts";
import { allOffices } from "../org/office.ts";
import { pruneSignals } from "../org/signals.ts";
import { forgetRemovedSessions } from "../session/kept.ts";
import { isOpinion } from "../session/kinds/opinion.ts";
import { dropIndex } from "../session/listing.ts";
import { keepMarks, marksOf } from "../session/marks.ts";
import { SESSION_LOCK, sessionPath } from "../session/paths.ts";
import { findSession, readEvents, readSession, readSessions } from "../session/record.ts";
import { awaitsLanding, isDiscarded, type Session } from "../session/session.ts";
import { list, remove } from "../system/files.ts";
import { releaseHeadroom } from "../system/headroom.ts";
import { tryLock } from "../system/lock.ts";
import { statePath } from "../system/state.ts";
import { forget, keep } from "../workspace/objects.ts";
import { removeIdleWorkspaces, reservedSlot } from "../workspace/pool.ts";
import { openRepository } from "../workspace/repository.ts";
import { leaveTraces } from "./batch/traces.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

/** Removes idle workspaces and caches, and the acknowledged signals and sessions older than this that hold no work which exists nowhere else. */
export async function clean(days: number): Promise<Cleaned> {
  releaseHeadroom();
  const before = Date.now() - days * DAY_MS;
  const signals = allOffices().reduce((sum, office) => sum + pruneSignals(office, before), 0);
  const cleaned: Cleaned = { removed: [], kept: [], workspaces: 0, signals };
  const old = ({ state, updatedAt }: Session): boolean => state === "done" && Date.parse(updatedAt) <= before;
  const discarded = new Set<string>();
  // Oldest first, so a parent comes before its children.
  for (const { id, parent } of readSessions().filter(old)) {
    const release = parent && fs.existsSync(sessionPath(parent)) ? undefined : tryLock(SESSION_LOCK + id);
    if (!release) continue;
    const session = readSession(id);
    if (isDiscarded(session) || (parent && discarded.has(parent))) discarded.add(id);
    const spent = old(session) && (discarded.has(id) || !holdsWork(session)) && (await forgetRefs(session));
    if (spent) removeSession(session);
    cleaned[spent ? "removed" : "kept"].push(id);
    release();
  }
  forgetRemovedSessions();
  if (cleaned.removed.length > 0) dropIndex();
  const workspaces = removeIdleWorkspaces();
  if (!list(statePath("locks")).some((name) => /^(session|checkout)-/.test(name))) {
    for (const spare of ["caches", "views"]) remove(statePath(spare));
  }
  return { ...cleaned, workspaces };
}

/** The marks come last, which frees room on a full disk first, and never counts a session twice. */
function removeSession(session: Session): void {
  const { id, root, createdAt } = session;
  const marks = marksOf(readEvents(id));
  leaveTraces(session);
  remove(sessionPath(id));
  keepMarks({ root, createdAt, marks });
}

function holdsWork(session: Session): boolean {
  const { landed, artifacts, everChanged, setAside } = session;
  if (reservedSlot(session)) return true;
  // An unfinished batch is what remembers which of its tasks need not be paid for again.
  if (session.batch?.tasks.some((task) => task.decision !== "approve" || isOpenAgain(task.session))) return true;
  // A worker's session has gone back to its caller, unless an artifact was too large for that.
  if (session.task.start.foreign && session.posted) return session.posted.partial === true;
  if (isOpinion(session) || session.kind === "check") return false;
  return !landed && (everChanged || artifacts.length > 0 || setAside.length > 0);
}

/** Whether a task that its batch saw approved has work that is still to be settled or landed, as after a follow-up. */
function isOpenAgain(id: string | null): boolean {
  const task = id ? findSession(id) : undefined;
  return task !== undefined && !isDiscarded(task) && (!task.approval || awaitsLanding(task));
}

/** False if git objects: when in doubt, everything stays. */
async function forgetRefs({ id, root, batch, landed, setAside }: Session): Promise<boolean> {
  if (!fs.existsSync(root)) return true;
  try {
    for (const url of new Set(batch?.submissions?.map((cluster) => cluster.url)))
      await new Remote({ root }, url, id).clear();
    // What was set aside did not land with the rest, and a session that has landed cannot be discarded.
    if (landed && setAside.length > 0) {
      const repository = await openRepository(root);
      for (const commit of setAside) await keep(repository, "aside", `${id}/${commit.slice(0, 10)}`, commit);
    }
    await forget({ root }, id);
    return true;
  } catch {
    return false;
  }
}
