// A turn is one supervisor's time with a session: from taking its lock to recording the decision.

import fs from "node:fs";
import { escalate, type Reason } from "../contracts/decision.ts";
import { secondsOf } from "../contracts/duration.ts";
import { explain, isDiskFull, messageOf, UserError } from "../system/errors.ts";
import { list } from "../system/files.ts";
import { releaseHeadroom } from "../system/headroom.ts";
import { tieLifeline } from "../system/lifeline.ts";
import { lockNote, type Release, tryLock, untilLocksChange } from "../system/lock.ts";
import { Log } from "../system/output.ts";
import type { Sandbox } from "../system/sandbox/policy.ts";
import { redact } from "../system/secrets.ts";
import { until } from "../system/until.ts";
import type { Repository } from "../workspace/repository.ts";
import type { Site } from "../workspace/site.ts";
import { Budget } from "./budget.ts";
import type { Decided } from "./events.ts";
import { Live } from "./live.ts";
import { receiptFile, SESSION_LOCK, sessionPath, wishFile } from "./paths.ts";
import { writeReceipt } from "./receipt.ts";
import { type Recorder, readSession } from "./record.ts";
import { writeResult } from "./result.ts";
import type { Session } from "./session.ts";
import { signalUpward } from "./upward.ts";

export interface Turn {
  record: Recorder;
  site: Site;
  budget: Budget;
  live: Live;
}

export interface Setting {
  repository: Repository;
  sandbox: Sandbox;
  /** Aborted with a `Reason`. */
  signal: AbortSignal;
  /** The parent's. */
  budget?: Budget;
}

const CANCELLED: Reason = { code: "cancelled", message: "The session was killed. Its work so far is kept." };

/** Takes a session that no agent is working on. `busyExit` is the exit code if one is. */
export async function claim(id: string, busyExit: 1 | 2 = 2): Promise<Release> {
  const release = await untilLocksChange(() => {
    const taken = tryLock(SESSION_LOCK + id);
    if (taken) return taken;
    requireNoReview(id, busyExit);
    const { state, purpose } = readSession(id);
    if (state === "done" || purpose !== "work") return undefined;
    throw new UserError(
      `Session ${id} is still ${state}.`,
      `Wait for it with \`csa session wait ${id}\`, or stop it with \`csa session kill ${id}\`.`,
      busyExit,
    );
  });
  for (const wish of ["cancel", "land"] as const) fs.rmSync(wishFile(id, wish), { force: true });
  return release;
}

export async function withClaim<T>(id: string, action: () => T | Promise<T>): Promise<T> {
  const release = await claim(id, 1);
  try {
    return await action();
  } finally {
    release();
  }
}

/** A review of a session holds its lock, with its own id as the note, so that nothing acts ahead of the verdict. */
export function requireNoReview(id: string, busyExit: 1 | 2 = 2): void {
  const review = lockNote(SESSION_LOCK + id);
  if (!review) return;
  const fix = `Wait for the verdict with \`csa session wait ${review}\`, or stop it with \`csa session kill ${review}\`.`;
  throw new UserError(`Session ${id} is being reviewed.`, fix, busyExit);
}

/** Runs the turn and records its decision, however it ends. */
export async function takeTurn(
  record: Recorder,
  setting: Setting,
  body: (turn: Turn) => Promise<Decided>,
): Promise<void> {
  const { id, task } = record.session;
  // The receipt of an earlier turn must not be taken for that of this one's landing.
  fs.rmSync(receiptFile(id), { force: true });
  if (!setting.sandbox.endsDescendants) tieLifeline();
  const stop = new AbortController();
  const signal = AbortSignal.any([setting.signal, stop.signal]);
  until(sessionPath(id), () => fs.existsSync(wishFile(id, "cancel")) || undefined, signal).then(
    () => stop.abort(CANCELLED),
    () => {},
  );
  const seconds = secondsOf(task.config.run.deadline) ?? 0;
  const late: Reason = {
    code: "timeout",
    message: `The deadline of ${seconds} s has passed. The work so far is kept.`,
  };
  const deadline = setTimeout(() => stop.abort(late), seconds * 1000);
  let ruling: Decided;
  let turn: Turn | undefined;
  try {
    turn = turnOf(record, { ...setting, signal });
    ruling = await body(turn);
  } catch (error) {
    if (!signal.aborted) releaseHeadroom();
    const reason = signal.aborted ? (signal.reason as Reason) : failure(error);
    ruling = { ...escalate(reason.code, reason.message), by: "runner" };
  }
  clearTimeout(deadline);
  turn?.live.close();
  stop.abort(CANCELLED);
  close(record, ruling);
}

export function close(record: Recorder, ruling: Decided): void {
  const endsWork = record.session.state !== "done" && record.session.purpose === "work";
  const announce = (session: Session): void => {
    writeResult(session);
    if (endsWork) signalUpward(session);
  };
  const end = (): void => record.append({ type: "closed", ruling, signed: writeReceipt(record, ruling) }, announce);
  try {
    end();
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    releaseHeadroom();
    end();
  }
}

export function turnOf(record: Recorder, { budget, ...setting }: Setting): Turn {
  const { id, task } = record.session;
  const folder = sessionPath(id, "logs");
  fs.mkdirSync(folder, { recursive: true });
  let last = Math.max(0, ...list(folder).map((name) => Number.parseInt(name, 10) || 0));
  const live = new Live(id);
  const openLog = (name: string, command?: string): Log => {
    const log = new Log(sessionPath(id, "logs", `${`${++last}`.padStart(4, "0")}-${name}.log`), command);
    live.tell(log, { action: command && redact(command) });
    return log;
  };
  const site = { ...setting, session: id, start: task.start, config: task.config, openLog };
  return { record, site, live, budget: new Budget(task.config.run.budget, budget) };
}

function failure(error: unknown): Reason {
  const fix = explain(error)?.fix ?? "";
  return {
    code: "interrupted",
    message: redact(`The runner could not go on: ${messageOf(error).trim().replace(/\.?$/, ".")} ${fix}`.trim()),
  };
}
