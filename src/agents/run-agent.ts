import fs from "node:fs";
import os from "node:os";
import type { ToolFailure } from "../contracts/failure.ts";
import type { Usage } from "../contracts/usage.ts";
import { lstat, write } from "../system/files.ts";
import { jsonLines, type Log } from "../system/output.ts";
import type { Exit } from "../system/process.ts";
import { redact } from "../system/secrets.ts";
import { ends, oneLine } from "../system/text.ts";
import { confine } from "../workspace/confine.ts";
import type { Workspace } from "../workspace/pool.ts";
import type { Site } from "../workspace/site.ts";
import type { News, ToolHome } from "./adapter.ts";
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
  signal: AbortSignal;
  hear(news: News): void;
}

export interface AgentEnd extends Pick<Exit, "ending"> {
  /** As the tool reports it, running totals and all. */
  usage: Usage;
  failure?: ToolFailure;
}

export async function runAgent(site: Site, run: AgentRun): Promise<AgentEnd> {
  const { tool, workspace, sessionDir, log } = run;
  const { adapter } = tool;
  const confined = site.sandbox.name !== "none";
  const home = adapter?.home(os.homedir(), process.env);
  if (home && confined) createHome(home);
  const confinement = confine(site, workspace, {
    network: "host",
    writable: [sessionDir, ...(home?.state ?? [])],
    readOnly: home?.settings.map(({ path }) => path),
    login: { variables: [...tool.env, ...(adapter?.login(process.env) ?? [])], files: home?.credentials ?? [] },
  });
  const { env } = confinement;
  const { model, effort, mcp } = tool;
  Object.assign(env, run.variables, { PATH: `${run.shims}:${env.PATH}`, CSA_MODEL: model, CSA_EFFORT: effort });
  const call = {
    model,
    effort,
    mcp,
    env,
    confined,
    sessionDir,
    workspace: workspace.root,
    timeoutSeconds: site.config.run.timeout,
  };
  const command = adapter?.command({
    ...call,
    conversation: run.conversation,
    writes: run.writes,
    writable: confinement.caches,
  });
  Object.assign(env, command?.env);

  let heard: News | undefined;
  const readEvents = jsonLines((event) => {
    const news = adapter?.read(event) ?? {};
    heard = { ...heard, ...Object.fromEntries(Object.entries(news).filter(([, value]) => value !== undefined)) };
    run.hear(news);
  });
  const logAndRead = (chunk: Buffer): void => {
    log.write(chunk);
    readEvents(chunk);
  };
  const { ending, code } = await confinement.run({
    argv: [...tool.command, ...(command?.args ?? [])],
    stdin: run.promptFile,
    signal: run.signal,
    ...(adapter ? { stdout: logAndRead, stderr: log.write } : { stdout: log.write }),
  });
  log.close();

  const exited = (): ToolFailure => {
    const output = log.excerpt();
    const stated = heard ? undefined : adapter?.readSilentExit?.(output);
    const how = code === undefined ? "It was ended by a signal" : `It exited ${code}`;
    return stated ?? { kind: "other", message: `${how}.${output && ` Its output ends: ${output.slice(-600)}`}` };
  };
  const failure = heard?.failure ?? (code === 0 ? undefined : exited());
  return {
    ending,
    usage: heard?.usage ?? {},
    failure: failure && { ...failure, message: ends(oneLine(redact(failure.message)), 1000) },
  };
}

/** Only what exists can be mounted read-only. */
function createHome({ state, settings }: ToolHome): void {
  for (const folder of state) fs.mkdirSync(folder, { recursive: true });
  for (const { path, blank } of settings.filter((setting) => !lstat(setting.path))) {
    if (blank === undefined) fs.mkdirSync(path, { recursive: true });
    else write(path, blank);
  }
}
