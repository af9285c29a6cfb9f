// How far a session has got, from its record and its live news. Terminals, MCP and the library all tell of it from here.
import type { Kind } from "../contracts/task.ts";
import { clock, dollars } from "../system/figures.ts";
import { oneLine } from "../system/text.ts";
import type { AgentRun } from "./agent-runs.ts";
import { type Activity, readActivities } from "./live.ts";
import { followSessions, type Reader } from "./record.ts";
import type { Session } from "./session.ts";

type Phase =
  | "queued"
  | "preparing"
  | "working"
  | "planning"
  | "checking"
  | "reviewing"
  | "debating"
  | "waiting"
  | "landing"
  | "done";

export interface Progress {
  session: string;
  kind: Kind;
  phase: Phase;
  /** The author's attempts so far. */
  attempt: number;
  /** That of the agent which is running. */
  tool: string | null;
  /** The agent's last tool call, the last line of a program that has no events, or the command that is running. */
  action: string | null;
  /** How long it has run, without the time in which it waited for its manager. */
  seconds: number;
  /** Since the last sign of life from it or from a session under it. */
  quiet_seconds: number;
  /** So far, with reviewers and children. Null while no tool has reported a cost. */
  cost_usd: number | null;
  /** For a batch. */
  tasks: Tally | null;
}

export interface Tally {
  total: number;
  approved: number;
  /** Rejected or escalated. */
  failed: number;
  running: number;
}

const PHASE_OF_JOB: Record<string, Phase> = { plan: "planning", review: "reviewing", debate: "debating" };

/** Keep one `read` for a whole wait, and a child's record is read only as it grows. */
export function progressOf(session: Session, read: Reader = followSessions(), now = Date.now()): Progress {
  const children = session.state === "done" ? [] : session.children.flatMap((id) => read(id) ?? []);
  const running = children.filter(({ state }) => state !== "done").map((child) => progressOf(child, read, now));
  const activities = readActivities(session);
  const agent = runningAgents(session).at(-1);
  const activity = agent ? activities.find(({ log }) => log === agent.log) : activities.at(-1);
  const since = (time: string): number => Math.max(0, Math.floor((now - Date.parse(time)) / 1000));
  const signs = [session.updatedAt, ...activities.map(({ heardAt }) => heardAt)].map(since);
  const turn = session.state === "done" ? 0 : Math.max(0, now - Date.parse(session.turnAt));
  const phase = phaseOf(session, agent, activity, running.length);
  const delegate = agent ? undefined : running.findLast(({ action }) => action);
  return {
    session: session.id,
    kind: session.kind,
    phase,
    attempt: session.attempts,
    tool: agent ? oneLine(agent.tool) : null,
    action: activity?.action ?? delegate?.action ?? awaited(session),
    seconds: Math.floor((session.ranMs + turn) / 1000),
    quiet_seconds: Math.min(...signs, ...running.map((child) => child.quiet_seconds)),
    cost_usd: costSoFar(session, activities, [
      ...children.filter(({ state }) => state === "done").map(({ usage }) => usage.cost_usd),
      ...running.map((child) => child.cost_usd),
    ]),
    tasks: tallyOf(session),
  };
}

/** Such as `working · attempt 2 · codex · 1m05s · $0.42 · npm test`. The action comes last, as it is the first to be cut. */
export function progressLine({ phase, attempt, tool, action, seconds, cost_usd, tasks }: Progress): string {
  return [
    tasks && describeTally(tasks),
    (!tasks || tasks.running === 0) && phase,
    attempt > 0 && `attempt ${attempt}`,
    tool,
    clock(seconds),
    cost_usd !== null && dollars(cost_usd),
    action,
  ]
    .filter(Boolean)
    .join(" · ");
}

export function describeTally({ total, approved, failed, running }: Tally): string {
  return [`${approved}/${total} approved`, failed > 0 && `${failed} failed`, running > 0 && `${running} running`]
    .filter(Boolean)
    .join(", ");
}

/** One that an earlier supervisor left unended died with it. */
export function runningAgents({ state, agents, turnAt }: Session): AgentRun[] {
  return state === "done" ? [] : agents.filter(({ startedAt, endedAt }) => !endedAt && startedAt >= turnAt);
}

function phaseOf(
  session: Session,
  agent: AgentRun | undefined,
  activity: Activity | undefined,
  children: number,
): Phase {
  const { state, purpose, stage, approval, kind } = session;
  if (state === "done") return "done";
  if (agent) return PHASE_OF_JOB[kind === "plan" && agent.job === "work" ? kind : agent.job] ?? "working";
  if (purpose === "land" || (purpose === "work" && approval)) return "landing";
  if (purpose === "decide") return "checking";
  if (children > 0) return "working";
  if (awaited(session)) return "waiting";
  if (stage) return stage;
  if (activity) return /setup/.test(activity.log) ? "preparing" : "checking";
  return state === "queued" ? "queued" : "working";
}

function awaited({ state, pullRequest }: Session): string | null {
  return state !== "done" && pullRequest?.waiting ? oneLine(pullRequest.waiting) : null;
}

function tallyOf({ batch, state }: Session): Tally | null {
  if (!batch) return null;
  const approved = batch.tasks.filter(({ decision }) => decision === "approve").length;
  const begun = batch.tasks.filter(({ session, decision }) => session ?? decision);
  const running = state === "done" ? 0 : begun.filter(({ decision }) => decision === null).length;
  return { total: batch.tasks.length, approved, failed: begun.length - approved - running, running };
}

/** The record learns of a cost only when its agent or child has ended, and an old record names no agents. */
function costSoFar(session: Session, activities: Activity[], ofChildren: (number | null | undefined)[]): number | null {
  const recorded = session.usage.cost_usd ?? null;
  const own = session.agents.map(
    (run) => (run.usage ?? activities.find(({ log }) => log === run.log)?.usage)?.cost_usd,
  );
  const known = [...own, ...ofChildren].filter((cost) => typeof cost === "number");
  if (session.state === "done" || known.length === 0) return recorded;
  return Math.max(recorded ?? 0, Number(known.reduce((sum, cost) => sum + cost).toFixed(6)));
}
