import type { Criterion } from "./packet/types.ts";

/** The difference between two trees. A rename counts as both of its paths, and only the lines that differ. */
export interface Change {
  files: string[];
  added: number;
  removed: number;
  /** Files whose lines cannot be counted. */
  binary: string[];
  /** What a receipt binds. Absent if nothing changed, and in records from before there were receipts. */
  digest?: string;
}

/** One commit on top of the base, in the caller's repository. */
export interface Work {
  commit: string;
  tree: string;
  change: Change;
}

/** A commit that others may be stacked on. */
export type Tip = Pick<Work, "commit" | "tree">;

/** One session's approved change as a commit on `parent`, with what was measured on exactly that commit. */
export interface Layer {
  session: string;
  /** The tree that was approved, on the session's own base. */
  approved: string;
  parent: Tip;
  evidence: Evidence;
  /** The envelope of the worker that checked it. */
  receipt?: string;
}

/** A workspace as an attempt left it. */
export interface Snapshot extends Work {
  /** Edits that it cannot hold, in words. */
  unsaved: string[];
}

/** Files that an agent wrote where git ignores them, and that look like work. */
export interface IgnoredWork {
  files: string[];
  /** The snapshot with these files added. Absent if git refused one. */
  commit?: string;
}

export interface CheckResult {
  text: string;
  kind: Exclude<Criterion["kind"], "prose">;
  source: "done_when" | "gate" | "runner";
  passed: boolean;
  /** How it failed, with its output. */
  failure?: string;
  /** The name of the log that has a command's whole output. */
  log?: string;
  /** Absent if it says nothing about the base, as with a check of the report or an artifact. */
  passedOnBase?: boolean;
  /** It failed, and then passed when given the network. */
  needsNetwork?: boolean;
}

export interface HookFailure {
  output: string;
  /** The pre-commit hook fails without the change too, and mending it is not the task. */
  preexisting: boolean;
}

/** How the checks fare with the files of theirs that the change edits or deletes as they were at the base. */
export interface OriginalChecks {
  files: string[];
  failed: { text: string; failure: string }[];
}

export interface Evidence {
  /** The commit that was checked. Hooks may have reformatted it since the snapshot. */
  work: Work;
  outOfScope: string[];
  /** The role whose paths were part of the scope. */
  role?: string;
  /** `none` if there are no hooks to run; `skipped` if they were not reached or do not apply. */
  hooks: "passed" | "none" | "skipped" | HookFailure;
  checks: CheckResult[];
  falseClaims: string[];
  sensitive: string[];
  /** Changed files that are part of the checks themselves. */
  checkFiles: string[];
  /** Informs the review, and decides nothing: a task may rightly change a test. */
  originalChecks?: OriginalChecks;
  /** Changed files that agents take instructions from. */
  instructionFiles: string[];
  /** New links to something that will not land with them. */
  outwardLinks: string[];
}

/** A move of the caller's files from one tree to another, and of its HEAD if there is a commit. */
export interface Move {
  from: string;
  to: string;
  head: string;
  commit?: string;
  /** Each session's own, of those that lead up to `commit`. */
  commits?: Record<string, string>;
}

/** The `CSA_` variables that tell of one attempt. */
export type Variables = { CSA_SESSION_DIR: string } & Record<string, string>;
