import type { Status } from "../report.ts";

/** One line, or one part of a line, of DONE WHEN. `text` is how the manager wrote it. */
export type Criterion = CommandCriterion | FileCriterion | ReportCriterion | { kind: "prose"; text: string };

/** The kinds that the runner checks itself. */
export const CHECK_KINDS = ["command", "file", "report"] as const;

export interface CommandCriterion {
  kind: "command";
  text: string;
  command: string;
  exitCode: number;
}

/** `path` is as written: relative to the repository root, absolute, or starting with a `$CSA_` variable. */
export type FileCriterion = { kind: "file"; text: string; path: string } & Expectation;

export type Expectation = { expect: "exists" | "absent" } | { expect: "contains"; content: string };

/** With neither list, it asks only for what every accepted report has: that it exists and bears the nonce. */
export interface ReportCriterion {
  kind: "report";
  text: string;
  statuses?: Status[];
  tables?: string[];
}

/** Paths and globs, relative to the repository root. */
export interface Scope {
  /** Empty allows everything. */
  allow: string[];
  forbid: string[];
  /** Lines that only a reviewer can judge. */
  prose: string[];
}

export interface Packet {
  /** The whole text for the agent, with the flags' additions at its end. */
  text: string;
  scope: Scope;
  doneWhen: Criterion[];
  /** How each line of the scope and DONE WHEN was read, for `--dry-run`. */
  readings: Reading[];
}

export interface Reading {
  section: "scope" | "done_when";
  text: string;
  as: "allow" | "forbid" | Criterion["kind"];
  /** What the runner will do with it, in a few words. */
  meaning: string;
}

export interface PacketSource {
  text: string;
  /** The file that the text came from, if any. */
  file?: string;
  /** From `--scope`. */
  scope: string[];
  /** From `--done-when`. */
  doneWhen: string[];
}

/** What the reader needs to know of the machine, to tell a command or a path from prose. */
export interface Surroundings {
  /** The caller's repository root, absolute. */
  root: string;
  isProgram(name: string): boolean;
  /** Whether this path, relative to the root, exists in the caller's checkout. */
  isPath(path: string): boolean;
}
