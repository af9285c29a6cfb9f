// A session as its events leave it. Every view of a session derives from this one.

import type { Choice } from "../contracts/config.ts";
import type { Reason } from "../contracts/decision.ts";
import type { Evidence, IgnoredWork, Move, Variables, Work } from "../contracts/evidence.ts";
import type { PullRequest } from "../contracts/pull-request.ts";
import type { AcceptedReport } from "../contracts/read-report.ts";
import type { Review } from "../contracts/review.ts";
import type { Kind, Task } from "../contracts/task.ts";
import { addUsage, type Usage } from "../contracts/usage.ts";
import type { Identity } from "../system/identity.ts";
import type { Sandbox } from "../system/sandbox/policy.ts";
import { type AgentRun, applyAgentEvent } from "./agent-runs.ts";
import { carryEffect, type Posted } from "./carried.ts";
import type { Decided, EventOf, Recorded } from "./events.ts";
import { type Batch, batchAfter } from "./kinds/batch.ts";
import { type Opinion, opinionEffect } from "./kinds/opinion.ts";

export interface Session
  extends Pick<EventOf<"opened">, "id" | "parent" | "depth" | "root" | "folder" | "title">,
    Round {
  createdAt: string;
  updatedAt: string;
  /** When it was last dispatched, or taken up to be settled or landed. */
  turnAt: string;
  /** The length of the turns that have ended. */
  ranMs: number;
  agents: AgentRun[];
  /** The packet, then each follow-up. */
  messages: Message[];
  attempts: number;
  /** The last attempt's tool, with the model that answered. */
  choice?: Choice;
  /** The slot of the author's workspace. */
  slot?: string;
  conversation?: Conversation;
  usage: Usage;
  artifacts: string[];
  /** Made by the author, or by the runner for it. */
  commits: string[];
  /** That of the author's last commit. */
  commitMessage?: string;
  /** Every verdict since the last landing. */
  reviews: Review[];
  /** Whether any snapshot since the last landing had a change, be it undone since. */
  everChanged: boolean;
  /** The tree that was approved before the follow-up. */
  approvedBefore?: string;
  /** Commits with what the author stashed, left on another branch, or wrote where git ignores it. */
  setAside: string[];
  /** As the last attempt left it. */
  ignored?: IgnoredWork;
  children: string[];
  batch?: Batch;
  posted?: Posted;
  /** Stays when the plan is implemented. */
  plan?: Pick<EventOf<"planned">, "tasks" | "commands">;
  /** Of a manager: what its children made, and the files of its last snapshot that it changed itself. */
  delivered?: string[];
  ownFiles?: string[];
  shown?: string[];
  /** For a review or a debate. */
  opinion?: Opinion;
  pullRequest?: PullRequest;
  adopted: Record<string, Pick<EventOf<"adopted">, "criteria" | "review">>;
}

/** What each dispatch starts anew. */
interface Round {
  kind: Kind;
  state: "queued" | "running" | "done";
  purpose: "work" | "decide" | "land";
  stage: "working" | "checking" | "reviewing" | "debating" | undefined;
  supervisor: Identity;
  confinement: Sandbox["name"];
  task: Task;
  notes: string[];
  accepted: AcceptedReport | undefined;
  variables: Variables | undefined;
  work: Work | undefined;
  evidence: Evidence | undefined;
  triggers: string[];
  approval: Decided | undefined;
  move: Move | undefined;
  landed: Pick<EventOf<"landed">, "as" | "commit"> | undefined;
  ruling: Decided | undefined;
  /** Whether the ruling has a receipt. */
  signed: boolean;
}

export interface Message {
  file: string;
  /** How things stood when the manager sent it. */
  questions: string[];
  reasons: Reason[];
}

interface Conversation {
  id: string;
  /** How many of the messages it has had. */
  heard: number;
  usage: Usage;
}

export function startSession(opened: EventOf<"opened"> & Recorded, dispatched: EventOf<"dispatched">): Session {
  const { id, parent, depth, root, folder, title, at } = opened;
  const messages = [{ file: dispatched.file, questions: [], reasons: [] }];
  const empty = {
    attempts: 0,
    usage: {},
    artifacts: [],
    commits: [],
    reviews: [],
    everChanged: false,
    setAside: [],
    children: [],
    adopted: {},
  };
  return {
    id,
    parent,
    depth,
    root,
    folder,
    title,
    createdAt: at,
    updatedAt: at,
    turnAt: at,
    ranMs: 0,
    agents: [],
    messages,
    ...empty,
    ...round(dispatched),
  };
}

export function applyEvent(session: Session, event: Recorded): Session {
  const turnAt = event.type === "dispatched" || event.type === "resumed" ? event.at : session.turnAt;
  return { ...session, ...effect(session, event), updatedAt: event.at, turnAt };
}

function effect(session: Session, event: Recorded): Partial<Session> {
  const { conversation, usage } = session;
  switch (event.type) {
    case "opened":
      return {};
    case "dispatched": {
      const questions = session.accepted?.report.clarification?.questions ?? [];
      const message = { file: event.file, questions, reasons: session.ruling?.reasons ?? [] };
      const afterLanding = session.landed && { commitMessage: undefined, adopted: {}, reviews: [], everChanged: false };
      const approvedBefore = session.approval && session.work?.tree;
      return { ...round(event), ...afterLanding, approvedBefore, messages: [...session.messages, message] };
    }
    case "resumed":
      return { state: "running", purpose: event.purpose, supervisor: event.supervisor, move: undefined };
    case "attempt_started": {
      const { choice, slot } = event;
      const kept = choice.tool === session.choice?.tool ? conversation : undefined;
      return {
        state: "running",
        stage: "working",
        attempts: session.attempts + 1,
        choice,
        slot,
        conversation: kept,
        accepted: undefined,
      };
    }
    case "conversation":
      return { conversation: event.id === null ? undefined : { heard: 0, usage: {}, ...conversation, id: event.id } };
    case "attempt_ended": {
      const { accepted, variables, artifacts } = event;
      const heard = event.heard ? session.messages.length : (conversation?.heard ?? 0);
      const goneOn = conversation && { ...conversation, heard, usage: addUsage(conversation.usage, event.usage) };
      const choice = session.choice && { ...session.choice, model: event.model ?? session.choice.model };
      return {
        stage: accepted && "checking",
        choice,
        accepted,
        variables,
        artifacts,
        usage: addUsage(usage, event.usage),
        conversation: goneOn,
      };
    }
    case "saved": {
      const { commit, tree, change } = event.snapshot;
      const work = { commit, tree, change };
      const everChanged = session.everChanged || work.change.files.length > 0;
      const setAside = [...new Set([...session.setAside, ...event.setAside])];
      const commits = [...new Set([...session.commits, ...event.commits, work.commit])];
      return {
        work,
        commits,
        everChanged,
        setAside,
        ignored: event.ignored,
        ownFiles: event.ownFiles,
        commitMessage: event.message ?? session.commitMessage,
        evidence: undefined,
        triggers: [],
      };
    }
    case "measured": {
      const { evidence, triggers } = event;
      return { evidence, triggers, work: evidence.work, commits: [...session.commits, evidence.work.commit] };
    }
    case "review_started":
      return { state: "running", stage: "reviewing" };
    case "reviewed":
      return { reviews: [...session.reviews, event.review] };
    case "spent":
      return { usage: addUsage(usage, event.usage) };
    case "delegated":
      return { children: [...new Set([...session.children, event.child])] };
    case "adopted":
      return { adopted: { ...session.adopted, [event.child]: { criteria: event.criteria, review: event.review } } };
    case "agent_started":
    case "agent_ended":
      return { agents: applyAgentEvent(session.agents, event) };
    case "scoped":
    case "round_started":
    case "argued":
    case "written_up":
    case "concluded":
    case "withdrawn":
      return opinionEffect(session.opinion, event);
    case "delivered":
      return { delivered: [...(session.delivered ?? []), ...event.versions] };
    case "shown":
      return { shown: [...new Set([...(session.shown ?? []), ...event.items])] };
    case "tasks_listed":
    case "submitted":
    case "returned":
    case "task_started":
    case "task_ended":
      return { state: "running", batch: batchAfter(session.batch, event) };
    case "imported":
    case "exported":
      return carryEffect(event);
    case "planned":
      return { plan: { tasks: event.tasks, commands: event.commands } };
    case "pull_request":
      return { state: "running", pullRequest: { ...session.pullRequest, ...event.change } as PullRequest };
    case "noted":
      return { notes: [...new Set([...session.notes, event.note])] };
    case "approved":
      return { approval: event.ruling };
    case "landing":
      return { move: event.move };
    case "landed":
      return { landed: { as: event.as, commit: event.commit } };
    case "closed":
      return {
        state: "done",
        ranMs: session.ranMs + (session.state === "done" ? 0 : Date.parse(event.at) - Date.parse(session.turnAt)),
        ruling: event.ruling,
        signed: event.signed === true,
        ...(event.ruling.decision === "reject" && { approval: undefined }),
      };
  }
}

function round({ kind = "run", supervisor, confinement, task, carried }: EventOf<"dispatched">): Round {
  return {
    kind,
    // A check waits for no agent.
    state: kind === "check" ? "running" : "queued",
    purpose: "work",
    stage: undefined,
    supervisor,
    confinement,
    task,
    notes: [],
    accepted: undefined,
    variables: undefined,
    work: carried,
    evidence: undefined,
    triggers: [],
    approval: undefined,
    move: undefined,
    landed: undefined,
    ruling: undefined,
    signed: false,
  };
}

export function isDiscarded({ ruling }: Session): boolean {
  return ruling?.decision === "reject" && ruling.by === "manager";
}

export function hasChange({ work }: Session): boolean {
  return (work?.change.files.length ?? 0) > 0;
}

/** Whether it has a change of its own making that is not in the caller's files. A review only looks at one. */
export function awaitsLanding(session: Session): boolean {
  return (session.kind === "run" || session.kind === "batch") && hasChange(session) && !session.landed;
}
