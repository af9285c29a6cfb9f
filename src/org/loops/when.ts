// A loop's `when` command decides whether an agent is paid at all.
import fs from "node:fs";
import path from "node:path";
import { nanoid } from "nanoid";
import type { Config } from "../../contracts/config.ts";
import { UserError } from "../../system/errors.ts";
import { Log } from "../../system/output.ts";
import type { Exit } from "../../system/process.ts";
import { findSandbox } from "../../system/sandbox/find.ts";
import { confine } from "../../workspace/confine.ts";
import type { Repository } from "../../workspace/repository.ts";
import type { Loop } from "./loop.ts";
import { loopFolder } from "./memory.ts";

export interface Answer {
  yes: boolean;
  /** What it printed. */
  said: string;
}

/** Runs in the checkout itself, read-only, because what it watches is often git-ignored: logs, metrics, build output. */
export async function askWhen(
  { repository, config, signal }: { repository: Repository; config: Config; signal: AbortSignal },
  loop: Loop,
): Promise<Answer> {
  if (loop.when === undefined) return { yes: true, said: "" };
  const { root } = repository;
  const slot = loopFolder(root, loop.name);
  fs.mkdirSync(slot, { recursive: true });
  const [out, err] = [freshLog(slot, "when-stdout.log"), freshLog(slot, "when-stderr.log")];
  const timeout = Math.min(loop.when_timeout, config.run.timeout);
  const site = {
    session: `when-${nanoid()}`,
    repository,
    config: { ...config, run: { ...config.run, timeout } },
    sandbox: await findSandbox(config.sandbox.enabled),
    signal,
  };
  const confined = confine(site, { root, slot, pool: "agent" }, { network: "host", readOnly: [root] });
  const exit = await confined.run({ argv: ["/bin/sh", "-c", loop.when], stdout: out.write, stderr: err.write });
  for (const log of [out, err]) log.close();
  signal.throwIfAborted();
  return readAnswer(exit, { stdout: out.excerpt(), stderr: err.excerpt(), timeout });
}

/** A script that crashes also exits 1, and a standard that has crashed must not pass for one that says no. */
function readAnswer(
  { ending, code }: Exit,
  { stdout, stderr, timeout }: { stdout: string; stderr: string; timeout: number },
): Answer {
  if (ending === "exited" && (code === 0 || (code === 1 && stderr === ""))) return { yes: code === 0, said: stdout };
  const exited = code === undefined ? "was ended by a signal" : `exited ${code}`;
  const how = ending === "timeout" ? `ran out of time after ${timeout} s` : exited;
  throw new UserError(
    `Its \`when\` command ${how}${stderr || stdout ? `:\n${stderr || stdout}` : "."}`,
    "It has to exit 0 for yes, or exit 1 with nothing on stderr for no.",
  );
}

function freshLog(folder: string, name: string): Log {
  fs.rmSync(path.join(folder, name), { force: true });
  return new Log(path.join(folder, name));
}
