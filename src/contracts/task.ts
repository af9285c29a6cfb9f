import type { Choice, Config } from "./config.ts";
import type { Criterion, Scope } from "./packet/types.ts";

export const KINDS = ["run", "plan", "batch", "review", "debate", "check", "pr"] as const;

/** What a session is for. A plan becomes a run when it is implemented. */
export type Kind = (typeof KINDS)[number];

/** What a dispatch asks for, with every flag and setting resolved. A follow-up replaces it. */
export interface Task {
  scope: Scope;
  /** The scopes of a child's ancestors, and of its role. They bind its children too. */
  inheritedScopes: Scope[];
  doneWhen: Criterion[];
  /** What a plan's goal says of the finished work. It becomes the DONE WHEN of the implementation. */
  later?: Criterion[];
  /** For a batch's task: the command that runs the batch again, and the sessions of the tasks that it depends on. */
  batch?: { again: string; after: string[] };
  /** For a `csa check`: what it looks at, whether that is all of the edit, the command that checks it again, and the trees that it merges. */
  check?: { of: "edit" | "commit" | "range"; whole: boolean; again: string; lane?: string; merged?: string[] };
  /** The gate without its secrets, for a receipt that is signed in a shell which does not know them. */
  concealedGate?: string[];
  readOnly: boolean;
  /** Whether a review was asked for. */
  review: boolean;
  /** Whether to land on approval. */
  land: boolean;
  /** Tried in order. */
  tools: Choice[];
  config: Config;
  role?: TaskRole;
  start: Start;
}

export interface TaskRole {
  name: string;
  /** The folder with the repository's signals. */
  office: string;
  /** The role that is told when the session ends. */
  superior?: string;
  /** A child that named no role. It has the limits of its parent's role, and none of its duties. */
  helper?: true;
  /** What the role added to DONE WHEN. */
  doneWhen?: string[];
  /** A manager's paths, which bind its own edits and not its children's. */
  ownScope?: Scope;
}

/** What the caller saw at dispatch. */
export interface Start {
  head: string;
  /** The full name of the branch, or null on a detached HEAD. */
  branch: string | null;
  /** `head`, or a commit on top of it that holds the uncommitted work. The change is measured against it. */
  base: string;
  baseTree: string;
  /** The base of the Layer 1 session: the newest files that no agent of this task has touched. */
  origin: string;
  /** Set on a worker, whose user has not chosen these files. No setup gets that user's credentials. */
  foreign?: boolean;
  /** Files in which the work so far clashed with a newer base, and so began with conflict markers. */
  conflicts: string[];
}
