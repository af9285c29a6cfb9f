import type { ToolFailure } from "../contracts/failure.ts";
import type { Usage } from "../contracts/usage.ts";

/** How to start one agent CLI and read its events. The prompt always goes on stdin, and cwd is the workspace. */
export interface Adapter {
  name: string;
  family: string;
  /** Looked up on PATH. */
  program: string;
  /** What to tell a user whose login failed. */
  loginAdvice: string;
  /** Secret-named variables that are this tool's login. */
  login(env: NodeJS.ProcessEnv): string[];
  /** Variables by which a running copy of this tool marks its children. No agent or check inherits them. */
  markers: RegExp;
  home(home: string, env: NodeJS.ProcessEnv): ToolHome;
  command(call: Call): { args: string[]; env: Record<string, string> };
  /** What one JSON line of stdout says. Later news replaces earlier news, field by field. */
  read(event: unknown): News;
  /** A failure that the tool states only on stderr, asked when it exited non-zero without a single event. */
  readSilentExit?(stderr: string): ToolFailure | undefined;
  /** Whether it reports a cost. If not, a budget needs the user's price for its tokens. */
  reportsCost: boolean;
  /** Figures that it reports as totals of the whole conversation. */
  runningTotals: (keyof Usage)[];
}

/** The tool's files in the user's home. All paths are absolute. */
export interface ToolHome {
  /** Folders that it must be able to write: its login and conversations. Created if missing. */
  state: string[];
  /** Settings and instructions, kept read-only. A missing one is first created, so that an agent cannot create it. */
  settings: Setting[];
  /** Files that hold its login, hidden from other tools and from checks. */
  credentials: string[];
}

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
  workspace: string;
  sessionDir: string;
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
  /** The environment that the tool will get. */
  env: NodeJS.ProcessEnv;
}

export interface News {
  conversation?: string;
  model?: string;
  usage?: Usage;
  /** `null` withdraws an earlier failure that the tool got over. */
  failure?: ToolFailure | null;
  /** True when the tool says that its turn is over, false when it takes up work again. */
  finished?: boolean;
}
