import type { Config } from "../../contracts/config.ts";
import { readConfig } from "../../contracts/read-config.ts";
import type { Answer, Request } from "../../contracts/request.ts";
import { type Loop, loopProblems, selectLoops } from "../../org/loops/loop.ts";
import type { Session } from "../../session/session.ts";
import { UserError } from "../../system/errors.ts";
import type { Repository } from "../../workspace/repository.ts";

/** Loops run in the caller's process, and reach their sessions as any client does. */
interface Client {
  ask<R extends Request>(request: R): Promise<Answer<R>>;
  waitFor(id: string, waiting?: { seconds?: number; signal?: AbortSignal }): Promise<Session>;
  recoverAbandoned(): Promise<void>;
  readPacketFile(file: string): Promise<string>;
  tell(note: string): void;
}

export interface Wish {
  /** None means all. */
  names: string[];
  /** A loop that has never run waits for its first time under `keep`. `once` may be all that a fresh CI machine sees. */
  mode: "keep" | "once" | "now";
  sandbox: boolean;
  signal: AbortSignal;
  client: Client;
}

export interface Setting extends Wish {
  repository: Repository;
  config: Config;
  loops: Loop[];
}

export function readSetting(repository: Repository, wish: Wish): Setting {
  const read = readConfig(repository.root);
  const config = { ...read, sandbox: { ...read.sandbox, enabled: read.sandbox.enabled && wish.sandbox } };
  const loops = selectLoops(config, wish.names);
  if (loops.length === 0)
    throw new UserError("No loops are defined.", "Add [loops.NAME] to csa.toml, as docs/organisation.md shows.");
  return { ...wish, repository, config, loops };
}

export function requireSound({ repository, config, loops }: Pick<Setting, "repository" | "config" | "loops">): void {
  const problems = loops.flatMap((loop) => loopProblems(repository, config, loop));
  if (problems.length > 0) throw new UserError(problems.join("\n"), "Correct the config.");
}
