// One run of an agent process, for any job.
import fs from "node:fs";
import path from "node:path";
import { customAlphabet } from "nanoid";
import type { News } from "../agents/adapter.ts";
import { runAgent } from "../agents/run-agent.ts";
import type { Tool } from "../agents/tools.ts";
import type { Reason } from "../contracts/decision.ts";
import type { Variables } from "../contracts/evidence.ts";
import type { ToolFailure } from "../contracts/failure.ts";
import { findReport, type ReportReading } from "../contracts/read-report.ts";
import type { Reply } from "../contracts/request.ts";
import { type Usage, usageSince } from "../contracts/usage.ts";
import { list, lstat, realPath, remove, write } from "../system/files.ts";
import type { Workspace } from "../workspace/pool.ts";
import { CHANNEL_VARIABLE, serveRequests } from "./channel.ts";
import { sessionPath } from "./paths.ts";
import { writeShims } from "./shims.ts";
import type { Turn } from "./turn.ts";

export interface Assignment {
  job: "work" | "review";
  /** Counted for each agent, from 1. */
  number: number;
  tool: Tool;
  workspace: Workspace;
  sessionDir: string;
  writes: boolean;
  /** The conversation to go on with, and what it has used so far. */
  resume?: { id: string; usage: Usage };
  prompt(contract: Contract): string;
  answer(request: unknown): Promise<Reply>;
  onConversation(id: string): void;
}

/** What binds a report to one attempt. */
export interface Contract {
  reportPath: string;
  nonce: string;
  sessionDir: string;
}

export interface Attempt {
  stopped?: Reason;
  reading: ReportReading;
  failure?: ToolFailure;
  /** The failure, for the manager. */
  crash?: string;
  usage: Usage;
  variables: Variables;
}

/** Letters and digits that a model copies without a slip. */
const newNonce = customAlphabet("23456789abcdefghjkmnpqrstuvwxyz", 20);

/** How long a tool may stay alive after it has said that it is finished, and has left its report. */
const LINGER_MS = 10_000;

export async function runAttempt({ record, site }: Turn, assignment: Assignment): Promise<Attempt> {
  const { job, number, tool, workspace, resume } = assignment;
  const { id, depth, parent } = record.session;
  const sessionDir = realPath(assignment.sessionDir);
  const own = path.join(sessionDir, "attempts", `${number}`);
  const [reportPath, fallback, channel] = [
    path.join(own, "result.toml"),
    path.join(sessionDir, "result.toml"),
    path.join(own, "requests"),
  ];
  for (const folder of [path.join(sessionDir, "artifacts"), path.dirname(own)]) makeFolder(folder);
  for (const stale of [own, fallback]) remove(stale);

  const nonce = newNonce();
  const kept = sessionPath(id, "attempts", `${list(sessionPath(id, "attempts")).length + 1}-${job}`);
  const [promptFile, shims] = [path.join(kept, "prompt.md"), path.join(kept, "bin")];
  write(promptFile, assignment.prompt({ reportPath, nonce, sessionDir }));
  writeShims(shims, { workspace: workspace.root, channel });
  const variables = {
    CSA_SESSION_DIR: sessionDir,
    CSA_RESULT_TOML_PATH_CONTRACT: reportPath,
    CSA_RESULT_TOML_ATTEMPT_NONCE: nonce,
  };
  const identity = {
    CSA_DEPTH: `${depth}`,
    CSA_PARENT_SESSION: parent ?? "",
    CSA_TOOL: tool.tool,
    CSA_ATTEMPT: `${number}`,
    CSA_JOB: job,
  };

  const over = new AbortController();
  const serving = serveRequests(channel, assignment.answer, over.signal);
  let lingering: NodeJS.Timeout | undefined;
  let conversation = resume?.id;
  const hear = (news: News): void => {
    if (news.conversation && news.conversation !== conversation) assignment.onConversation(news.conversation);
    conversation = news.conversation ?? conversation;
    if (news.finished === undefined) return;
    clearTimeout(lingering);
    const reported = (): boolean => "report" in findReport([reportPath, fallback], nonce).reading;
    if (news.finished) lingering = setTimeout(() => reported() && over.abort(), LINGER_MS);
  };
  const { ending, usage, failure } = await runAgent(site, {
    ...assignment,
    ...{ sessionDir, promptFile, shims, hear, conversation },
    variables: { ...variables, ...identity, [CHANNEL_VARIABLE]: channel },
    log: site.openLog(`${job}-${number}`),
    signal: AbortSignal.any([site.signal, over.signal]),
  }).finally(() => {
    clearTimeout(lingering);
    over.abort();
    return serving;
  });

  const { reading, text } = findReport([reportPath, fallback], nonce);
  if (text !== undefined) write(path.join(kept, "result.toml"), text);
  const timeout: Reason = {
    code: "timeout",
    message: `${tool.tool} ran out of time after ${site.config.run.timeout} s. Its work so far is kept.`,
  };
  const advice = failure?.kind === "login" ? ` ${tool.adapter?.loginAdvice}` : "";
  return {
    stopped: site.signal.aborted ? (site.signal.reason as Reason) : ending === "timeout" ? timeout : undefined,
    reading,
    failure,
    crash:
      failure &&
      `${tool.tool} failed${failure.kind === "other" ? "" : ` (${failure.kind})`} and left no report. ${failure.message}${advice}`,
    usage: usageSince(resume?.usage ?? {}, usage, tool.adapter?.runningTotals ?? []),
    variables,
  };
}

/** An earlier attempt may have left a file or a link in its place. */
function makeFolder(folder: string): void {
  if (lstat(folder)?.isDirectory() === false) remove(folder);
  fs.mkdirSync(folder, { recursive: true });
}
