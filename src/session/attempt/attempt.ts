// One run of an agent process, for any job.

import fs from "node:fs";
import path from "node:path";
import { customAlphabet } from "nanoid";
import type { Tool } from "../../agents/tools.ts";
import type { Reason } from "../../contracts/decision.ts";
import type { Variables } from "../../contracts/evidence.ts";
import type { ToolFailure } from "../../contracts/failure.ts";
import { findReport, type ReportReading } from "../../contracts/read-report.ts";
import type { Reply } from "../../contracts/request.ts";
import { priced, type Usage, usageSince } from "../../contracts/usage.ts";
import { list, lstat, realPath, remove, write, writeWhole } from "../../system/files.ts";
import { redact } from "../../system/secrets.ts";
import { oneLine, some } from "../../system/text.ts";
import type { Workspace } from "../../workspace/pool.ts";
import { CHANNEL_VARIABLE, serveRequests } from "../channel.ts";
import { sessionPath } from "../paths.ts";
import type { Turn } from "../turn.ts";
import { boot } from "./boot.ts";
import { runAgent } from "./run-agent.ts";
import { writeShims } from "./shims.ts";

export interface Assignment {
  job: "work" | "plan" | "review" | "debate";
  /** Counted for each agent, from 1. */
  number: number;
  tool: Tool;
  workspace: Workspace;
  sessionDir: string;
  writes: boolean;
  /** The conversation to go on with, and what it has used so far. */
  resume?: { id: string; usage: Usage };
  prompt(contract: Contract): string;
  answer: (request: unknown) => Promise<Reply>;
  onConversation: (id: string) => void;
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
  model?: string;
  variables: Variables;
}

/** Letters and digits that a model copies without a slip. */
const newNonce = customAlphabet("23456789abcdefghjkmnpqrstuvwxyz", 20);

export async function runAttempt(turn: Turn, assignment: Assignment): Promise<Attempt> {
  const { record, site, budget, live } = turn;
  const { job, number, tool, workspace, resume } = assignment;
  const { id, depth, parent } = record.session;
  const { sessionDir, reportPath, fallback, channel } = clearSessionDir(assignment.sessionDir, number);
  const resumed = resume !== undefined && record.session.conversation?.heard !== 0;
  const booted = await boot(turn, { job, sessionDir, resumed });
  const nonce = newNonce();
  const kept = sessionPath(id, "attempts", `${list(sessionPath(id, "attempts")).length + 1}-${job}`);
  const [promptFile, shims] = [path.join(kept, "prompt.md"), path.join(kept, "bin")];
  const prompt = booted.text + assignment.prompt({ reportPath, nonce, sessionDir });
  write(promptFile, prompt);
  writeShims(shims, { workspace: workspace.root, channel });
  const variables = {
    CSA_SESSION_DIR: sessionDir,
    CSA_RESULT_TOML_PATH_CONTRACT: reportPath,
    CSA_RESULT_TOML_ATTEMPT_NONCE: nonce,
  };

  const log = site.openLog(`${job}-${number}`);
  const logName = path.basename(log.file);
  record.append({
    type: "agent_started",
    log: logName,
    job,
    number,
    tool: tool.tool,
    model: tool.model,
    retold: tool.adapter !== undefined,
  });
  let usage: Usage = {};
  const onUsage = (reported: Usage): boolean => {
    const before = usage.cost_usd ?? 0;
    usage = priced(usageSince(resume?.usage ?? {}, reported, tool.adapter?.runningTotals ?? []), tool.price);
    budget.spend((usage.cost_usd ?? 0) - before);
    live.tell(log, { usage });
    return budget.left > 0;
  };
  const over = new AbortController();
  const serving = serveRequests(channel, assignment.answer, over.signal);
  const { ending, model, denied, failure } = await runAgent(site, {
    tool,
    workspace,
    sessionDir,
    promptFile,
    shims,
    writes: assignment.writes,
    conversation: resume?.id,
    used: resume?.usage,
    variables: {
      ...variables,
      CSA_DEPTH: `${depth}`,
      CSA_PARENT_SESSION: (depth > 1 && parent) || "",
      CSA_TOOL: tool.tool,
      CSA_ATTEMPT: `${number}`,
      CSA_JOB: job,
      [CHANNEL_VARIABLE]: channel,
    },
    log,
    budget: Number.isFinite(budget.left) ? budget.left : undefined,
    onConversation: assignment.onConversation,
    onUsage,
    onAction: (action) => live.tell(log, { action }),
    hasReported: () => "report" in findReport([reportPath, fallback], nonce).reading,
  }).finally(() => {
    over.abort();
    return serving;
  });
  record.append({ type: "agent_ended", log: logName, usage, model });

  const { reading, source } = findReport([reportPath, fallback], nonce);
  if ("report" in reading || !failure || usage.output_tokens) booted.heard();
  if (denied && "refusal" in reading)
    reading.refusal.message += ` ${tool.tool} was refused the use of ${oneLine(some([...new Set(denied)]))}.`;
  if (source) {
    write(path.join(kept, "result.toml"), redact(source.text));
    redactFile(source.file, source.text);
  }
  redactFile(promptFile, prompt);
  const message = `${tool.tool} ran out of time after ${site.config.run.timeout} s. Its work so far is kept.`;
  const timeout = ending === "timeout" ? ({ code: "timeout", message } as const) : undefined;
  const overspent =
    "refusal" in reading && (failure?.kind === "budget" || budget.left <= 0) ? budget.reason() : undefined;
  return {
    stopped: site.signal.aborted ? (site.signal.reason as Reason) : (timeout ?? overspent),
    reading,
    failure,
    crash: failure && describeFailure(tool, failure),
    usage,
    model,
    variables,
  };
}

/** Leaves no report that the attempt did not write, and no link where the runner is about to write. */
function clearSessionDir(
  folder: string,
  number: number,
): Record<"sessionDir" | "reportPath" | "fallback" | "channel", string> {
  const sessionDir = realPath(folder);
  for (const inner of ["artifacts", "attempts"].map((name) => path.join(sessionDir, name))) {
    if (lstat(inner)?.isDirectory() === false) remove(inner);
    fs.mkdirSync(inner, { recursive: true });
  }
  const [own, fallback] = [path.join(sessionDir, "attempts", `${number}`), path.join(sessionDir, "result.toml")];
  for (const stale of [own, fallback]) remove(stale);
  return { sessionDir, fallback, reportPath: path.join(own, "result.toml"), channel: path.join(own, "requests") };
}

function redactFile(file: string, text: string): void {
  const redacted = redact(text);
  if (redacted !== text) writeWhole(file, redacted);
}

function describeFailure({ tool, adapter }: Tool, { kind, message }: ToolFailure): string {
  const advice = kind === "login" ? ` ${adapter?.loginAdvice}` : "";
  return `${tool} failed${kind === "other" ? "" : ` (${kind})`} and left no report. ${message}${advice}`;
}
