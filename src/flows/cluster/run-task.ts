// A worker's part in a task: an ordinary local session, which goes on from wherever another machine left it.

import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pack, unpack } from "../../cluster/parcel.ts";
import type { Assignment, Now, Worked } from "../../cluster/protocol.ts";
import { Outage } from "../../cluster/remote.ts";
import { callersId, workersId } from "../../cluster/spec.ts";
import type { Reason } from "../../contracts/decision.ts";
import type { Budget } from "../../session/budget.ts";
import { SESSION_LOCK, sessionPath } from "../../session/paths.ts";
import { findSession, Recorder } from "../../session/record.ts";
import { hasChange, type Session } from "../../session/session.ts";
import { AgentSlot } from "../../session/slot.ts";
import { remove, writeWhole } from "../../system/files.ts";
import { withLock } from "../../system/lock.ts";
import { redact } from "../../system/secrets.ts";
import { until } from "../../system/until.ts";
import { userCaller } from "../../workspace/caller.ts";
import { forget } from "../../workspace/objects.ts";
import { withdraw } from "../batch/outcome.ts";
import { startTask } from "../batch/start-task.ts";
import { dispatch } from "../dispatch.ts";
import { kill } from "../kill.ts";
import { appoint } from "../org/appoint.ts";
import { importAccount, newestAccount, openAccount, packAccount } from "./account.ts";
import type { Branch } from "./checkout.ts";

/** How long finished work waits for the remote, before its task is given to another worker. */
const PATIENCE_MS = 15 * 60_000;
const LONGEST_WAIT_MS = 15_000;

/** What Temporal knows of this try at the task. */
export interface Try {
  /** Whether another worker, or this one, has had it before. */
  again: boolean;
  now: Now;
  budget: Budget;
  signal: AbortSignal;
  /** Called before an agent is paid. Throws if too many workers have died of this task. */
  starting: () => void;
  tell: (line: string) => void;
}

export function taskOf({ spec }: Branch, index: number): Branch["spec"]["tasks"][number] {
  const task = spec.tasks[index];
  if (!task) throw new Error(`The batch has no task ${index}.`);
  return { ...task, session: workersId(task.session) };
}

export async function runTask(branch: Branch, assignment: Assignment, attempt: Try): Promise<Worked> {
  const { remote, trusted } = branch;
  const { session: id } = taskOf(branch, assignment.task);
  await remote.fetch([
    attempt.now.tip.commit,
    assignment.account,
    assignment.refusal,
    ...assignment.after.map(({ account }) => account),
  ]);
  const given = assignment.account ? await openAccount(branch, id, assignment.account) : undefined;
  const before = { attempts: 0, usage: {}, ...given?.carried };
  const worked = (session: Session): Worked => ({
    decision: session.ruling?.decision,
    account: session.posted?.parcel,
    change: session.approval && hasChange(session),
    attempts: session.attempts - before.attempts,
    cost: (session.usage.cost_usd ?? 0) - (before.usage.cost_usd ?? 0),
  });

  // A try of this worker's that Temporal has given up on may still be ending.
  await holding(id, () => {});
  // A worker that lost touch with the server may have saved its work, or even finished it.
  const found = attempt.again ? await newestAccount(branch, id, await remote.list(branch.start.base)) : undefined;
  const later = found && found[1].serial > (given?.serial ?? 0) ? found : undefined;
  const parcel = later?.[0] ?? assignment.account;
  const earlier = parcel ? await receive(branch, id, parcel) : ownSession(branch, id);
  // An earlier run of the batch may have asked less of it.
  if (later?.[1].run === branch.run && earlier && !wasCutShort(earlier)) return worked(earlier);
  if (assignment.refusal && earlier?.approval && !later)
    await withdraw(id, await unpack<Reason[]>(remote, assignment.refusal, `refusal/${callersId(id)}`, trusted));

  attempt.starting();
  await employ(branch, assignment, attempt);
  return worked(await holding(id, () => send(branch, new Recorder(id), attempt)));
}

/** The account as a session of this machine. */
export async function receive(branch: Branch, id: string, parcel: string): Promise<Session> {
  const own = ownSession(branch, id);
  if (own?.posted?.parcel === parcel) return own;
  const account = await openAccount(branch, id, parcel);
  return holding(id, () => importAccount(branch, id, parcel, account));
}

export async function sendRefusal({ remote, key }: Branch, id: string, reasons: Reason[]): Promise<string> {
  const content = reasons.map(({ code, message }) => ({ code, message: redact(message) }));
  const parcel = await pack(remote, { label: `refusal/${callersId(id)}`, content, code: [], key });
  await remote.send(parcel);
  return parcel;
}

export function wasCutShort({ ruling }: Pick<Session, "ruling">): boolean {
  return ruling?.reasons[0]?.code === "cancelled" || ruling?.reasons[0]?.code === "interrupted";
}

/** One that another checkout of this worker had is of no use, as its commits are there. */
function ownSession({ repository }: Branch, id: string): Session | undefined {
  const session = findSession(id);
  if (!session || session.root === repository.root) return session;
  remove(sessionPath(id));
  return undefined;
}

/** Waits for the session's lock, which another step of this worker may hold. */
export function holding<T>(id: string, action: () => T | Promise<T>): Promise<T> {
  return withLock([SESSION_LOCK + id], undefined, async () => action());
}

async function employ(
  branch: Branch,
  { task: index, attempts, after }: Assignment,
  { now, budget, signal }: Try,
): Promise<void> {
  const { spec, repository } = branch;
  const { name, session: id, packet, request } = taskOf(branch, index);
  const dependencies: string[] = [];
  for (const { task, account } of after)
    dependencies.push((await receive(branch, taskOf(branch, task).session, account)).id);
  const config = { ...branch.config, run: { ...branch.config.run, budget: now.budget } };
  const asked = { ...request, kind: "run", cwd: repository.root } as const;
  const order = appoint({
    request: asked,
    repository,
    caller: userCaller(repository),
    config,
    budget,
    dispatch,
    notes: [],
  });
  const todo = path.join(path.dirname(repository.root), "TODO.md");
  if (spec.plan) writeWhole(todo, spec.plan.text);

  const slot = new AgentSlot({ config, signal });
  const stop = (): void => void kill(id);
  try {
    await slot.take();
    await startTask(
      { name, order, packet: { ...packet, readings: [] } },
      {
        whole: { id: branch.batch, scopes: [spec.scope, ...spec.inheritedScopes], start: branch.start },
        id,
        earlier: findSession(id),
        slot,
        attempts,
        tip: now.tip,
        plan: spec.plan && { ...spec.plan, todo },
        batch: { again: spec.again, after: dependencies },
      },
    );
    signal.addEventListener("abort", stop);
    if (signal.aborted) stop();
    await until(sessionPath(id), () => findSession(id)?.state === "done" || undefined);
  } finally {
    signal.removeEventListener("abort", stop);
    slot.give();
  }
}

async function send(branch: Branch, record: Recorder, { signal, tell }: Try): Promise<Session> {
  const posted = await packAccount(branch, record.session, os.hostname());
  for (const began = Date.now(); ; ) {
    try {
      await branch.remote.send(posted.parcel);
      break;
    } catch (error) {
      const waited = Date.now() - began;
      if (!(error instanceof Outage) || signal.aborted || waited > PATIENCE_MS) throw error;
      tell(`waits for the remote. ${error.message}`);
      await sleep(Math.min(500 + waited, LONGEST_WAIT_MS), undefined, { signal }).catch(() => {});
    }
  }
  record.append({ type: "exported", posted });
  // The remote has the work now, and each ref here slows every fetch.
  await forget(branch.repository, record.session.id);
  return record.session;
}
