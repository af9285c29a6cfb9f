// One turn of a standing loop: see whether it is due, ask its `when` command, and dispatch its packet.
import path from "node:path";
import type { RequestOf } from "../../contracts/request.ts";
import { type Loop, loopProblems, packetFile, schedules } from "../../org/loops/loop.ts";
import { loopFolder, type Memory, remember } from "../../org/loops/memory.ts";
import { askWhen } from "../../org/loops/when.ts";
import { nextCommand } from "../../session/next.ts";
import { newId } from "../../session/open.ts";
import { findSession } from "../../session/record.ts";
import { explain, UserError } from "../../system/errors.ts";
import { tryLock } from "../../system/lock.ts";
import { createState } from "../../system/state.ts";
import { holdOf, recallRuns, wasInterrupted } from "./last-run.ts";
import type { Setting } from "./setting.ts";

export interface Tick {
  outcome: "not_due" | "busy" | "unlanded" | "blocked" | "skipped" | "failed" | "started";
  message: string;
  session?: string;
  /** Whether someone else had dispatched the same work. */
  joined?: boolean;
  /** For a loop that is not due. Null if its schedule has run out. */
  next?: Date | null;
}

/** Returns once a session has started. From then on its record, not the lock, keeps the next run away. */
export async function tick(setting: Setting, loop: Loop): Promise<Tick> {
  const { repository, config, signal } = setting;
  const problems = loopProblems(repository, config, loop);
  if (problems.length > 0) return { outcome: "failed", message: problems.join(" ") };
  const folder = loopFolder(repository.root, loop.name);
  createState();
  const release = tryLock(`loop-${path.basename(folder)}`);
  if (!release) return { outcome: "busy", message: "Another process is looking after it." };
  let memory: Memory | undefined;
  try {
    memory = { upcoming: newId(), ...recallRuns(folder) };
    return await startIfDue(setting, loop, memory, (next) => remember(folder, next));
  } catch (error) {
    const known = explain(error);
    if (signal.aborted && error === signal.reason)
      return { outcome: "failed", message: `Stopped by ${signal.reason}.` };
    if (!known) throw error;
    // The run is still owed, so that it happens once the fault is mended.
    const message = `${known.message}\n${known.fix}`;
    if (memory) remember(folder, { ...memory, failure: message });
    return { outcome: "failed", message };
  } finally {
    release();
  }
}

async function startIfDue(setting: Setting, loop: Loop, memory: Memory, save: (next: Memory) => void): Promise<Tick> {
  const { client } = setting;
  const { upcoming } = memory;
  const now = new Date();
  const at = now.toISOString();
  await client.recoverAbandoned();
  const known = memory.session ? findSession(memory.session) : undefined;
  const last = known && known.state !== "done" ? await client.waitFor(known.id, { seconds: 0 }) : known;
  if (last && last.state !== "done") return { outcome: "busy", message: "Its last run goes on." };

  const unseen = memory.at === undefined && memory.failure === undefined && setting.mode === "keep";
  if (unseen) save({ at, upcoming });
  const since = unseen ? at : memory.at;
  const next = since === undefined || setting.mode === "now" ? now : schedules().dueAt(loop, new Date(since), now);
  const due = next !== null && next <= now;
  const resumes = last && !memory.resumed && wasInterrupted(last) ? last : undefined;
  // An interrupted run does not wait for the schedule, unless `when` has said no since.
  if (!due && (!resumes || memory.skipped)) return { outcome: "not_due", message: "", next };
  const hold = last && !resumes && holdOf(last);
  if (hold) {
    const discard = `csa decide ${last.id} reject --reason "<why>"`;
    const message = `It runs again once session ${last.id} is settled.\nNext: ${nextCommand(last)}\nOr discard it: ${discard}`;
    return { outcome: hold, message };
  }

  const { yes, said } = await askWhen(setting, loop);
  if (!yes) {
    save({ at, skipped: true, session: resumes?.id, upcoming });
    return { outcome: "skipped", message: said };
  }
  const work = resumes
    ? { session: resumes.id }
    : { ...(await packetOf(setting, loop)), observed: said, newId: upcoming };
  save(memory);
  const answer = await client.ask({ ...requestOf(setting, loop), ...work });
  if (!("session" in answer)) throw new UserError("No session was started.", "Try again.");
  save({ at, session: answer.session, resumed: resumes !== undefined });
  const message = [resumes && "Its last run was interrupted, and carries on.", said, ...answer.notes];
  return {
    outcome: "started",
    message: message.filter(Boolean).join("\n"),
    session: answer.session,
    joined: answer.joined,
  };
}

function requestOf({ repository, config }: Setting, { role, land, read_only, budget }: Loop): RequestOf<"run"> {
  const unconfined = !config.sandbox.enabled;
  return { kind: "run", cwd: repository.root, role, land, readOnly: read_only, budget, unconfined };
}

async function packetOf({ repository, client }: Setting, loop: Loop): Promise<{ file?: string; text: string }> {
  const file = packetFile(repository.root, loop);
  return { file, text: file ? await client.readPacketFile(file) : loop.packet };
}
