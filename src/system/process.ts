import fs from "node:fs";
import path from "node:path";
import type { Readable } from "node:stream";
import { execa } from "execa";
import { nanoid } from "nanoid";
import { makePipes, openPipe, type Sink } from "./pipe.ts";
import type { Policy, Sandbox } from "./sandbox/policy.ts";
import { OWNER_VARIABLE, signalProcess, sweep } from "./sweep.ts";

export interface Launch {
  argv: readonly string[];
  cwd: string;
  env: Record<string, string>;
  /** The session that answers for the processes, should its supervisor die. */
  session: string;
  sandbox: Sandbox;
  policy: Policy;
  /** A folder for the output pipes, used by one process at a time. */
  pipes: string;
  /** A file, or our side of a dialogue. */
  stdin?: string | Input;
  stdout: Sink;
  /** Joins stdout if absent. */
  stderr?: Sink;
  timeoutSeconds: number;
  signal: AbortSignal;
}

export interface Input {
  stream: Readable;
  /** Asks the program to stop. It gets a moment to do so before any signal. */
  interrupt(): void;
}

const INTERRUPT_MS = 2000;

export interface Exit {
  /** The first reason for which it stopped. */
  ending: "exited" | "timeout" | "aborted";
  /** Absent if a signal ended it, or it never started. */
  code?: number;
}

/** Runs a program to its end. Nothing that it started is left when this returns. */
export async function runProcess(launch: Launch): Promise<Exit> {
  const [outFile, errFile] = [path.join(launch.pipes, "stdout"), path.join(launch.pipes, "stderr")];
  await makePipes([outFile, errFile]);
  if (launch.signal.aborted) return { ending: "aborted" };

  const owner = `${launch.session}/${nanoid(8)}`;
  const command = ["/usr/bin/env", `${OWNER_VARIABLE}=${owner}`, ...launch.argv];
  const [program = "", ...args] = launch.sandbox.wrap(command, launch.policy);
  const { stdin: source = "/dev/null" } = launch;
  const input = typeof source === "string" ? undefined : source;
  const stdin = typeof source === "string" ? fs.openSync(source, "r") : "pipe";
  const out = openPipe(outFile, launch.stdout);
  const err = launch.stderr && openPipe(errFile, launch.stderr);
  const child = execa(program, args, {
    cwd: launch.cwd,
    // Bubblewrap that is killed as it starts leaves a process waiting for ever. Recovery finds it by this mark, which
    // differs from the program's so that stopping the program does not end the sandbox under it.
    env: { ...launch.env, [OWNER_VARIABLE]: `${launch.session}/sandbox` },
    extendEnv: false,
    // execa's types stop at descriptor 9, though it passes any on.
    stdio: [stdin, out.fd, (err ?? out).fd] as ["pipe", 1, 2],
    detached: true,
    reject: false,
  });
  input?.stream.pipe(child.stdin);

  let ending: Exit["ending"] = "exited";
  let ended: Promise<void> | undefined;
  const end = (): Promise<void> => {
    ended ??= sweep(owner).then(() => {
      if (child.pid) signalProcess(-child.pid, "SIGKILL");
    });
    return ended;
  };
  let grace: NodeJS.Timeout | undefined;
  const stop = (reason: Exit["ending"]): void => {
    if (ending !== "exited") return;
    ending = reason;
    input?.interrupt();
    if (input) grace = setTimeout(end, INTERRUPT_MS);
    else void end();
  };
  const abort = (): void => stop("aborted");
  const timer = setTimeout(stop, launch.timeoutSeconds * 1000, "timeout");
  launch.signal.addEventListener("abort", abort);

  const result = await child;
  clearTimeout(timer);
  clearTimeout(grace);
  launch.signal.removeEventListener("abort", abort);
  if (ended || result.isTerminated || !launch.sandbox.endsDescendants) await end();
  if (child.pid === undefined) (launch.stderr ?? launch.stdout)(Buffer.from(`${result.originalMessage}\n`));
  if (stdin !== "pipe") fs.closeSync(stdin);
  out.close();
  err?.close();
  return { ending, code: result.exitCode };
}
