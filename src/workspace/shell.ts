import path from "node:path";
import { confine, type Grant } from "./confine.ts";
import type { Workspace } from "./pool.ts";
import type { Site } from "./site.ts";

export interface Shell extends Grant {
  /** Names its log. */
  name: string;
  command: string;
  /** The command as progress and its log name it. */
  shown?: string;
  env?: Record<string, string>;
  /** The exit code that counts as success. */
  exitCode?: number;
  /** Return stdout as data, and log only stderr. */
  capture?: boolean;
}

export interface ShellResult {
  /** How it failed, with its output, worded to follow the command's name. */
  failure?: string;
  timedOut: boolean;
  stdout: Buffer;
  /** The name of its log. */
  log: string;
}

/** Runs a command confined, in the workspace's root. Throws if the session is cancelled meanwhile. */
export async function runShell(site: Site, workspace: Workspace, shell: Shell): Promise<ShellResult> {
  const log = site.openLog(shell.name, shell.shown);
  const captured: Buffer[] = [];
  const confinement = confine(site, workspace, shell);
  Object.assign(confinement.env, shell.env);
  const { ending, code } = await confinement.run({
    argv: ["/bin/sh", "-c", shell.command],
    ...(shell.capture
      ? { stdout: (chunk) => captured.push(Buffer.from(chunk)), stderr: log.write }
      : { stdout: log.write }),
  });
  log.close();
  site.signal.throwIfAborted();

  const [timedOut, expected] = [ending === "timeout", shell.exitCode ?? 0];
  const result = { timedOut, stdout: Buffer.concat(captured), log: path.basename(log.file) };
  if (!timedOut && code === expected) return result;
  const how = timedOut
    ? `ran out of time after ${site.config.run.timeout} s`
    : code === undefined
      ? "was ended by a signal"
      : `exited ${code}${expected === 0 ? "" : `, not ${expected}`}`;
  const output = log.excerpt();
  return { ...result, failure: output ? `${how}:\n${output}` : `${how}, with no output.` };
}
