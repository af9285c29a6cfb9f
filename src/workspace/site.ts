import type { Config } from "../contracts/config.ts";
import type { Start } from "../contracts/task.ts";
import type { Log } from "../system/output.ts";
import type { Sandbox } from "../system/sandbox/policy.ts";
import type { Repository } from "./repository.ts";

/** The conditions under which one session runs things. */
export interface Site {
  session: string;
  repository: Repository;
  start: Start;
  config: Config;
  sandbox: Sandbox;
  signal: AbortSignal;
  /** `command` is what people are told is running. */
  openLog(name: string, command?: string): Log;
}

/** Says in each log's name what it is about. Whoever reads a failure on the base must not take it for the agent's. */
export function logging(site: Site, about: string): Site {
  return { ...site, openLog: (name, command) => site.openLog(`${name}-${about}`, command) };
}
