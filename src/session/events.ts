import type { Choice } from "../contracts/config.ts";
import type { Ruling } from "../contracts/decision.ts";
import type { Evidence, IgnoredWork, Move, Snapshot, Variables, Work } from "../contracts/evidence.ts";
import type { PullRequest } from "../contracts/pull-request.ts";
import type { AcceptedReport } from "../contracts/read-report.ts";
import type { Review } from "../contracts/review.ts";
import type { Kind, Task } from "../contracts/task.ts";
import type { Usage } from "../contracts/usage.ts";
import type { Identity } from "../system/identity.ts";
import type { Sandbox } from "../system/sandbox/policy.ts";
import type { AgentEvent } from "./agent-runs.ts";
import type { CarryEvent } from "./carried.ts";
import type { BatchEvent } from "./kinds/batch.ts";
import type { OpinionEvent } from "./kinds/opinion.ts";

/** Raised when an older release would misread a record. */
export const RECORD_VERSION = 1;

/** One line of a session's record. */
export type Event =
  /** The first line. `folder` is where the caller stood, below `root`. */
  | {
      type: "opened";
      version: number;
      id: string;
      parent: string | null;
      depth: number;
      root: string;
      folder: string;
      title: string;
    }
  /** A packet or follow-up was accepted. `carried` is the work so far, on the task's base. With no `kind` it is a run. */
  | {
      type: "dispatched";
      kind?: Kind;
      supervisor: Identity;
      confinement: Sandbox["name"];
      task: Task;
      file: string;
      carried?: Work;
    }
  /** A supervisor took up a finished session to settle or land it, or a batch that is still out on a cluster. */
  | { type: "resumed"; supervisor: Identity; purpose: "work" | "decide" | "land" }
  | { type: "attempt_started"; choice: Choice; slot: string }
  /** The author's tool named its conversation, or has forgotten it. */
  | { type: "conversation"; id: string | null }
  /** `heard` is false if the tool failed before its model saw the prompt. */
  | {
      type: "attempt_ended";
      accepted?: AcceptedReport;
      variables: Variables;
      artifacts: string[];
      usage: Usage;
      model?: string;
      heard: boolean;
    }
  | {
      type: "saved";
      snapshot: Snapshot;
      commits: string[];
      setAside: string[];
      ignored?: IgnoredWork;
      message?: string;
      ownFiles?: string[];
    }
  | { type: "measured"; evidence: Evidence; triggers: string[] }
  | { type: "review_started"; tool: string }
  | { type: "reviewed"; review: Review }
  /** A reviewer or a child used tokens on this session's behalf. */
  | { type: "spent"; usage: Usage }
  | { type: "delegated"; child: string }
  /** A child was approved, and leaves what needs judging to this session's review. */
  | { type: "adopted"; child: string; criteria: string[]; review: boolean }
  | AgentEvent
  | BatchEvent
  | CarryEvent
  /** What a planner has left: how many tasks, and the commands that would check them. */
  | { type: "planned"; tasks: number; commands: string[] }
  | OpinionEvent
  /** Versions of files that a manager's children made. */
  | { type: "delivered"; versions: string[] }
  /** The ids of the signals, and the paths of the documents, that a role's agent was shown. */
  | { type: "shown"; items: string[] }
  /** The first has every field. */
  | { type: "pull_request"; change: Partial<PullRequest> }
  | { type: "noted"; note: string }
  /** The work may land, whatever becomes of the landing. */
  | { type: "approved"; ruling: Decided }
  | { type: "landing"; move: Move }
  | { type: "landed"; as: "commit" | "edits"; commit: string }
  | { type: "closed"; ruling: Decided; signed?: boolean };

export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

export type Recorded = Event & { at: string };

export interface Decided extends Ruling {
  by: "runner" | "manager";
}
