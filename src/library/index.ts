// The entry point of `import ... from "csa-runner"`. Its declarations may import no other file than shapes.ts.
import path from "node:path";
import { ask } from "../client/ask.ts";
import { requireFolder } from "../client/folder.ts";
import { follow, submit } from "../client/follow.ts";
import { readBatchFile } from "../client/packet-file.ts";
import { receipts } from "../client/receipts.ts";
import type { Admitted, DispatchRequest, Preview, RequestOf } from "../contracts/request.ts";
import { UserError } from "../system/errors.ts";
import { checkOptions, checkString } from "./arguments.ts";
import type { Shapes } from "./shapes.ts";

/** What `--json` prints. A reject or an escalation is in `decision`, and is never thrown. */
export type Session = Shapes["session"];

export type SessionEvent =
  /** `joined` is true if the same dispatch was running already. */
  | { type: "started"; session: string; joined: boolean }
  | {
      type: "progress";
      session: string;
      /** Such as `queued`, `working`, `checking`, `reviewing` or `landing`. */
      phase: string;
      attempt: number;
      tool: string | null;
      /** The agent's last step, or the command that is running. */
      action: string | null;
      seconds: number;
      cost_usd: number | null;
      /** For a batch. */
      tasks: { total: number; approved: number; failed: number; running: number } | null;
    }
  | { type: "done"; session: string; decision: NonNullable<Session["decision"]> };

/** What a call is rejected with when it is refused, as for a bad option, packet or config. */
export interface Refusal extends Error {
  /** What to do about it. */
  readonly fix: string;
  /** 2 if nothing was started, and 1 if a decision or a landing was refused. */
  readonly exitCode: 1 | 2;
}

export interface CallOptions {
  /**
   * Acts like Ctrl-C. A call that started a session cancels it, and resolves once the work so far is saved. A call that
   * only waits for one, or joined it, resolves with the session as it is, still running.
   */
  signal?: AbortSignal;
  onEvent?: (event: SessionEvent) => void;
}

export interface DispatchOptions extends CallOptions {
  /** A folder of the repository. By default the process's own. */
  cwd?: string;
  /** Resolves as soon as the session has started. */
  detach?: boolean;
}

export type RunOptions = DispatchOptions & Shapes["run"];
export type PlanOptions = DispatchOptions & Shapes["plan"];
export type ImplementOptions = DispatchOptions &
  Shapes["implement"] & {
    /** What else the employee should know. */
    prompt?: string;
  };
export type BatchOptions = DispatchOptions & Shapes["batch"];
export type ReviewOptions = DispatchOptions & Shapes["review"];
export type DebateOptions = DispatchOptions & Shapes["debate"];

export type VerifyOptions = Pick<DispatchOptions, "cwd" | "signal"> & Shapes["verify"];

/** What `csa verify --json` prints. A commit that is not covered makes `verified` false, and is never thrown. */
export type Verification = Shapes["verification"];

export interface WaitOptions extends CallOptions {
  /** Seconds after which it resolves with the session as it is. */
  timeout?: number;
}

/** Dispatches a packet. With `session` it follows that up, and with no text it only carries on. */
export function run(packet: string | undefined, options: RunOptions = {}): Promise<Session> {
  return dispatch("run", options, { text: packet });
}

/** Waits for a session, named by its id or a unique prefix. */
export async function wait(session: string, options: WaitOptions = {}): Promise<Session> {
  const { timeout, signal, onEvent } = checkOptions(options);
  const result = await follow(checkString(session, "session"), {
    seconds: timeout,
    signal,
    onProgress: onEvent && ((progress) => onEvent({ type: "progress", ...progress })),
  });
  if (result.decision) onEvent?.({ type: "done", session: result.session, decision: result.decision });
  return result;
}

/** Has independent agents review a session, or a git scope. */
export function review(options: ReviewOptions): Promise<Session> {
  return dispatch("review", options);
}

/** Has two agents argue a question. */
export function debate(question: string, options: DebateOptions = {}): Promise<Session> {
  return dispatch("debate", options, { text: question });
}

/** Has an agent write a plan, and change nothing. */
export function plan(goal: string, options: PlanOptions = {}): Promise<Session> {
  return dispatch("plan", options, { text: goal });
}

/** Approves a plan, and has it carried out. */
export async function implement(session: string, options: ImplementOptions = {}): Promise<Session> {
  const { prompt, ...rest } = checkOptions(options);
  return dispatch("implement", rest, { session, text: prompt });
}

/** Runs the tasks in a file, whose path may be relative to `cwd`. */
export async function batch(file: string, options: BatchOptions = {}): Promise<Session> {
  const { cwd = "." } = checkOptions(options);
  return dispatch("batch", options, await readBatchFile(path.resolve(cwd, checkString(file, "file")), "batch()"));
}

/** Settles an escalation as the manager, or discards work. */
export function decide(
  session: string,
  decision: "approve" | "reject",
  options: CallOptions & { reason: string },
): Promise<Session> {
  return attend({ kind: "decide", session, decision, reason: options?.reason }, options ?? {});
}

/** Brings approved work into the checkout that it was dispatched from. */
export function land(session: string, options: CallOptions = {}): Promise<Session> {
  return attend({ kind: "land", session }, options);
}

/** Verifies the commits of a range, a receipt or a report. It starts no session, so an abort rejects. */
export async function verify(options: VerifyOptions): Promise<Verification> {
  const { signal, cwd = ".", ...fields } = checkOptions(options);
  signal?.throwIfAborted();
  const file = fields.file && path.resolve(cwd, fields.file);
  return receipts().verify({ ...fields, file, cwd: requireFolder(cwd, "`cwd`") }, signal);
}

async function dispatch(
  kind: DispatchRequest["kind"],
  options: DispatchOptions = {},
  given: { text?: string; file?: string; session?: string } = {},
): Promise<Session> {
  const { signal, onEvent, detach, cwd = ".", ...fields } = checkOptions(options);
  return attend({ ...fields, ...given, kind, cwd: requireFolder(cwd, "`cwd`") } as DispatchRequest, {
    signal,
    onEvent,
    detach,
  });
}

async function attend(
  request: DispatchRequest | RequestOf<"decide" | "land">,
  options: DispatchOptions,
): Promise<Session> {
  const { signal, onEvent, detach } = checkOptions(options);
  signal?.throwIfAborted();
  const answer: Admitted | Preview = await submit(request);
  if (!("session" in answer)) throw new UserError("The library has no dry run.", "Use the command with --dry-run.");
  const { session, joined } = answer;
  onEvent?.({ type: "started", session, joined });
  const result = await wait(session, { signal, onEvent, timeout: detach ? 0 : undefined });
  if (result.state === "done" || joined || !signal?.aborted) return result;
  await ask({ kind: "kill", session });
  return wait(session, { onEvent });
}
