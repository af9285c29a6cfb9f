import path from "node:path";
import type { ToolFailure } from "../contracts/failure.ts";
import type { Usage } from "../contracts/usage.ts";
import { list } from "../system/files.ts";
import type { Rule } from "../system/sandbox/policy.ts";
import type { StepReader } from "./read-steps.ts";
import type { Step } from "./steps.ts";

/** How to start one agent CLI and read its events. The prompt always goes on stdin, and cwd is the workspace. */
export interface Adapter {
  name: string;
  family: string;
  /** For a tool that serves many makers' models. */
  models?: {
    /** The one that the user chose in the tool's own settings. With no model at all, the tool is not used. */
    chosen(env: NodeJS.ProcessEnv): string | undefined;
    familyOf(model: string): string | undefined;
  };
  /** Looked up on PATH. */
  program: string;
  /** What to tell a user whose login failed. */
  loginAdvice: string;
  /** Secret-named variables that are this tool's login. */
  login(env: NodeJS.ProcessEnv, model?: string): string[];
  /** Variables by which a running copy of this tool marks its children. No agent or check inherits them. */
  markers: RegExp;
  home(home: string, env: NodeJS.ProcessEnv): ToolHome;
  /** Keeps a confined agent from the user's memories and other conversations. Creates the folders that it names. */
  guardHistory(call: Place): Rule[];
  command(call: Call): Command;
  /** Reads one run: what each JSON line of stdout says. Later news replaces earlier news, field by field. */
  reader(call: Call): (event: unknown) => News;
  /** What a line says that the agent did, for progress and the transcript. */
  steps?: StepReader;
  /** A failure that the tool states only on stderr, asked when it exited non-zero without a single event. */
  readSilentExit?(stderr: string): ToolFailure | undefined;
  /** For a tool whose exit code says more than its events. */
  kindOfExit?(code: number): ToolFailure["kind"] | undefined;
  /** Whether it reports a cost. If not, a budget needs the user's price for its tokens. */
  reportsCost: boolean;
  /** Figures that it reports as totals of the whole conversation. */
  runningTotals: (keyof Usage)[];
}

export interface Command {
  args: string[];
  env: Record<string, string>;
  /** A file to give it in place of the prompt's. */
  stdin?: string;
}

/** The tool's files in the user's home. All paths are absolute. */
export interface ToolHome {
  /** Folders that it must be able to write, for its login to refresh. Created if missing. */
  state: string[];
  /** Settings and instructions, kept read-only. A missing one is first created, so that an agent cannot create it. */
  settings: Setting[];
  /** Files that hold its login, hidden from other tools and from checks. */
  credentials: string[];
  /** The folder of the user's skills. */
  skills?: string;
}

/** The skill that `csa setup` installs. An employee that saw it might delegate the very task that it was given. */
export const MANAGER_SKILL = "csa-manager";

/** A file with the harmless content `blank`, or a folder if there is none. */
interface Setting {
  path: string;
  blank?: string;
}

export interface Call {
  model?: string;
  effort?: string;
  /** The conversation to resume. */
  conversation?: string;
  /** What that has used so far. */
  used?: Usage;
  workspace: string;
  sessionDir: string;
  /** An adapter may write files beside it, which a confined agent can only read. */
  promptFile: string;
  /** More folders that its commands need, such as package caches, for a tool's own sandbox to allow. */
  writable?: string[];
  /** False under `--no-sandbox`, where the tool's own least privilege is all there is. */
  confined: boolean;
  /** False for a reviewer and for a read-only task. */
  writes: boolean;
  /** Whether the user's MCP servers stay on. */
  mcp: boolean;
  timeoutSeconds: number;
  /** US dollars that this run may still spend, for a tool that can stop itself. */
  budget?: number;
  /** Whether the user has given a price for its tokens. */
  priced?: boolean;
  /** The environment that the tool will get. */
  env: NodeJS.ProcessEnv;
}

export type Place = Pick<Call, "workspace" | "conversation" | "model" | "env">;

export interface News {
  conversation?: string;
  model?: string;
  usage?: Usage;
  /** `null` withdraws an earlier failure that the tool got over. */
  failure?: ToolFailure | null;
  /** True when the tool says that its turn is over, false when it takes up work again. */
  finished?: boolean;
  /** Its own tools that it was refused, which may be why it left no report. */
  denied?: string[];
  /** The tool will not get over its failure, yet would go on. */
  stuck?: boolean;
  steps?: Step[];
}

/** The settings in a tool's folder: `files` with their blank content, `folders`, and whatever there matches `others`. */
export function settingsIn(
  folder: string,
  { files, folders, others }: { files: Record<string, string>; folders: string[]; others: RegExp },
): Setting[] {
  const names = new Set([...Object.keys(files), ...folders, ...list(folder).filter((name) => others.test(name))]);
  return [...names].map((name) => ({ path: path.join(folder, name), blank: files[name] }));
}

export type Kinds = [ToolFailure["kind"], RegExp][];

export function kindOf(kinds: Kinds, text: string): ToolFailure["kind"] {
  return kinds.find(([, pattern]) => pattern.test(text))?.[0] ?? "other";
}

export function kindOfStatus(httpStatus: number): ToolFailure["kind"] {
  if (httpStatus === 401 || httpStatus === 403) return "login";
  if (httpStatus === 402 || httpStatus === 429) return "quota";
  return httpStatus >= 500 ? "provider" : "other";
}
