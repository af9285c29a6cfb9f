import fs from "node:fs";
import os from "node:os";
import { startDialogue } from "../../agents/acp/start.ts";
import type { Call, News, ToolHome } from "../../agents/adapter.ts";
import { Listener, type Listening } from "../../agents/listener.ts";
import { type Transcribed, Transcript } from "../../agents/steps.ts";
import type { Tool } from "../../agents/tools.ts";
import type { ToolFailure } from "../../contracts/failure.ts";
import type { Usage } from "../../contracts/usage.ts";
import { UserError } from "../../system/errors.ts";
import { lstat, write } from "../../system/files.ts";
import { jsonLines, Log, transcriptOf } from "../../system/output.ts";
import type { Exit } from "../../system/process.ts";
import { redact } from "../../system/secrets.ts";
import { ends, oneLine } from "../../system/text.ts";
import { type Confinement, confine } from "../../workspace/confine.ts";
import type { Workspace } from "../../workspace/pool.ts";
import type { Site } from "../../workspace/site.ts";

export interface AgentRun extends Listening, Transcribed {
  tool: Tool;
  workspace: Workspace;
  sessionDir: string;
  promptFile: string;
  variables: Record<string, string>;
  /** A folder that comes first on its PATH. */
  shims: string;
  writes: boolean;
  /** What the conversation has used so far. */
  used?: Usage;
  log: Log;
  /** US dollars left to spend. */
  budget?: number;
}

export interface AgentEnd extends Pick<Exit, "ending"> {
  /** The one that answered, where the tool says. */
  model?: string;
  denied?: string[];
  failure?: ToolFailure;
}

export async function runAgent(site: Site, run: AgentRun): Promise<AgentEnd> {
  const { tool, log } = run;
  const { adapter } = tool;
  const launch = launchOf(site, run);
  if ("failure" in launch) {
    log.close();
    return { ending: "exited", failure: launch.failure };
  }

  const listener = new Listener(run, adapter !== undefined);
  const retold = new Log(transcriptOf(log.file));
  const transcript = new Transcript(retold, run);
  // Not by spreading one into the other, which in a flood of events adds half to the supervisor's memory.
  const hear = (news: News, steps = news.steps): void => {
    for (const step of steps ?? []) transcript.add(step);
    listener.hear(news);
  };
  // The last line of its output would be an event.
  if (adapter) run.onAction("");
  const dialogue = tool.acp ? startDialogue(tool.tool, launch.call, run.promptFile, hear) : undefined;
  dialogue?.over.addEventListener("abort", () => listener.stop.abort());
  const read = adapter?.reader(launch.call);
  const events = read && jsonLines((event) => hear(read(event), adapter?.steps?.(event)));
  const listen = dialogue?.stdout ?? events ?? (() => listener.stir());
  const stdout = (chunk: Buffer): void => {
    log.write(chunk);
    listen(chunk);
  };
  const stderr = (chunk: Buffer): void => {
    log.write(chunk);
    retold.write(chunk);
  };
  const signal = AbortSignal.any([site.signal, listener.stop.signal]);
  const { ending, code } = await launch.confinement
    .run({ argv: launch.argv, stdin: dialogue?.stdin ?? launch.stdin, signal, stdout, stderr: adapter && stderr })
    .finally(() => {
      listener.close();
      return dialogue?.close();
    });
  log.close();
  transcript.close();
  const { heard } = listener;
  return { ending, model: heard?.model, denied: heard?.denied, failure: failureOf(run, heard, code) };
}

function failureOf(run: AgentRun, heard: News | undefined, code: number | undefined): ToolFailure | undefined {
  const { adapter, acp } = run.tool;
  const exited = (): ToolFailure => {
    const output = run.log.excerpt();
    const stated = heard ? undefined : adapter?.readSilentExit?.(output);
    const how = code === undefined ? "It was ended by a signal" : `It exited ${code}`;
    return stated ?? { kind: "other", message: `${how}.${output && ` Its output ends: ${output.slice(-600)}`}` };
  };
  const endedWell = acp ? heard?.finished : code === 0;
  const failure = heard?.failure ?? (endedWell ? undefined : exited());
  if (!failure) return undefined;
  const kind = (code === undefined ? undefined : adapter?.kindOfExit?.(code)) ?? failure.kind;
  // Whatever its words, a tool that gave up before it named the conversation could not take it up.
  const lost = kind === "other" && !acp && code !== undefined && run.conversation !== undefined && !heard?.conversation;
  return { kind: lost ? "forgotten" : kind, message: ends(oneLine(redact(failure.message)), 1000) };
}

function launchOf(
  site: Site,
  run: AgentRun,
): { confinement: Confinement; argv: string[]; stdin: string; call: Call } | { failure: ToolFailure } {
  const { tool, workspace, sessionDir, promptFile, conversation, used, writes, budget } = run;
  const { adapter, model, effort, mcp } = tool;
  const priced = tool.price !== undefined;
  const confined = site.sandbox.name !== "none";
  const home = adapter?.home(os.homedir(), process.env);
  if (home && confined) createHome(home);
  const place = { workspace: workspace.root, conversation, model, env: process.env };
  const confinement = confine(site, workspace, {
    network: "host",
    writable: [sessionDir, ...(home?.state ?? [])],
    readOnly: home?.settings.map(({ path }) => path),
    rules: confined ? adapter?.guardHistory(place) : [],
    login: { variables: [...tool.env, ...(adapter?.login(process.env, model) ?? [])], files: home?.credentials ?? [] },
  });
  const { env, caches: writable } = confinement;
  Object.assign(env, run.variables, { PATH: `${run.shims}:${env.PATH}`, CSA_MODEL: model, CSA_EFFORT: effort });
  try {
    const where = { workspace: workspace.root, sessionDir, writable, env, timeoutSeconds: site.config.run.timeout };
    const call = { model, effort, conversation, used, confined, writes, mcp, budget, priced, promptFile, ...where };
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
