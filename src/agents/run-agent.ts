import fs from "node:fs";
import os from "node:os";
import type { ToolFailure } from "../contracts/failure.ts";
import type { Usage } from "../contracts/usage.ts";
import { UserError } from "../system/errors.ts";
import { lstat, write } from "../system/files.ts";
import { jsonLines, type Log } from "../system/output.ts";
import type { Exit } from "../system/process.ts";
import { redact } from "../system/secrets.ts";
import { ends, oneLine } from "../system/text.ts";
import { type Confinement, confine } from "../workspace/confine.ts";
import type { Workspace } from "../workspace/pool.ts";
import type { Site } from "../workspace/site.ts";
import { startDialogue } from "./acp/start.ts";
import type { Call, News, ToolHome } from "./adapter.ts";
import type { Tool } from "./tools.ts";

export interface AgentRun {
  tool: Tool;
  workspace: Workspace;
  sessionDir: string;
  promptFile: string;
  variables: Record<string, string>;
  /** A folder that comes first on its PATH. */
  shims: string;
  writes: boolean;
  conversation?: string;
  log: Log;
  /** US dollars left to spend. */
  budget?: number;
  onConversation(id: string): void;
  /** Told the usage as the tool reports it, running totals and all. Returns whether the agent may go on. */
  onUsage(usage: Usage): boolean;
  hasReported(): boolean;
}

export interface AgentEnd extends Pick<Exit, "ending"> {
  /** The one that answered, where the tool says. */
  model?: string;
  failure?: ToolFailure;
}

/** How long a tool may stay alive after it has said that it is finished, and has left its report. */
const LINGER_MS = 10_000;
/** A program with no events has only its report to say so, and is given longer, counted from its last output. */
const QUIET_SECONDS = 20;

export async function runAgent(site: Site, run: AgentRun): Promise<AgentEnd> {
  const { tool, log } = run;
  const { adapter } = tool;
  const launch = launchOf(site, run);
  if ("failure" in launch) return { ending: "exited", failure: launch.failure };

  const stop = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let heard: News | undefined;
  const hear = (news: News): void => {
    if (news.conversation && news.conversation !== (heard?.conversation ?? run.conversation))
      run.onConversation(news.conversation);
    if (news.usage && !run.onUsage(news.usage) && !news.finished) stop.abort();
    if (news.stuck) stop.abort();
    if (news.finished !== undefined) clearTimeout(timer);
    if (news.finished) timer = setTimeout(() => run.hasReported() && stop.abort(), LINGER_MS);
    heard = { ...heard, ...Object.fromEntries(Object.entries(news).filter(([, value]) => value !== undefined)) };
  };
  const dialogue = tool.acp ? startDialogue(tool.tool, launch.call, run.promptFile, hear) : undefined;
  dialogue?.over.addEventListener("abort", () => stop.abort());
  const read = adapter?.reader(launch.call);
  const readEvents = dialogue?.stdout ?? jsonLines((event) => hear(read?.(event) ?? {}));
  const logAndRead = (chunk: Buffer): void => {
    log.write(chunk);
    readEvents(chunk);
  };
  let quiet = 0;
  const tick = (): void => {
    quiet = run.hasReported() ? quiet + 1 : 0;
    if (quiet > QUIET_SECONDS) stop.abort();
  };
  const logOnly = (chunk: Buffer): void => {
    log.write(chunk);
    quiet = 0;
  };
  if (!adapter) timer = setInterval(tick, 1000);
  const { ending, code } = await launch.confinement
    .run({
      argv: launch.argv,
      stdin: dialogue?.stdin ?? launch.stdin,
      signal: AbortSignal.any([site.signal, stop.signal]),
      ...(adapter ? { stdout: logAndRead, stderr: log.write } : { stdout: logOnly }),
    })
    .finally(() => {
      clearTimeout(timer);
      return dialogue?.close();
    });
  log.close();

  const exited = (): ToolFailure => {
    const output = log.excerpt();
    const stated = heard ? undefined : adapter?.readSilentExit?.(output);
    const how = code === undefined ? "It was ended by a signal" : `It exited ${code}`;
    return stated ?? { kind: "other", message: `${how}.${output && ` Its output ends: ${output.slice(-600)}`}` };
  };
  const endedWell = dialogue ? heard?.finished : code === 0;
  const failure = heard?.failure ?? (endedWell ? undefined : exited());
  const kind = code === undefined ? undefined : adapter?.kindOfExit?.(code);
  return {
    ending,
    model: heard?.model,
    failure: failure && { kind: kind ?? failure.kind, message: ends(oneLine(redact(failure.message)), 1000) },
  };
}

function launchOf(
  site: Site,
  run: AgentRun,
): { confinement: Confinement; argv: string[]; stdin: string; call: Call } | { failure: ToolFailure } {
  const { tool, workspace, sessionDir, promptFile, conversation, writes, budget } = run;
  const { adapter, model, effort, mcp } = tool;
  const priced = tool.price !== undefined;
  const confined = site.sandbox.name !== "none";
  const home = adapter?.home(os.homedir(), process.env);
  if (home && confined) createHome(home);
  const confinement = confine(site, workspace, {
    network: "host",
    writable: [sessionDir, ...(home?.state ?? [])],
    readOnly: home?.settings.map(({ path }) => path),
    login: { variables: [...tool.env, ...(adapter?.login(process.env, model) ?? [])], files: home?.credentials ?? [] },
  });
  const { env, caches: writable } = confinement;
  Object.assign(env, run.variables, { PATH: `${run.shims}:${env.PATH}`, CSA_MODEL: model, CSA_EFFORT: effort });
  try {
    const where = { workspace: workspace.root, sessionDir, writable, env, timeoutSeconds: site.config.run.timeout };
    const call = { model, effort, conversation, confined, writes, mcp, budget, priced, promptFile, ...where };
    const command = adapter?.command(call);
    Object.assign(env, command?.env);
    return {
      confinement,
      argv: [...tool.command, ...(command?.args ?? [])],
      stdin: command?.stdin ?? promptFile,
      call,
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { failure: { kind: "other", message: `${error.message} ${error.fix}` } };
  }
}

/** Only what exists can be mounted read-only. */
function createHome({ state, settings }: ToolHome): void {
  for (const folder of state) fs.mkdirSync(folder, { recursive: true });
  for (const { path, blank } of settings.filter((setting) => !lstat(setting.path))) {
    if (blank === undefined) fs.mkdirSync(path, { recursive: true });
    else write(path, blank);
  }
}
