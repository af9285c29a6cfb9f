// What passes through Temporal: numbers, decisions and the ids of git commits. All else travels in parcels.
import type { Decision } from "../contracts/decision.ts";
import type { Tip } from "../contracts/evidence.ts";

/** Part of every queue's name, so that releases which disagree on any of this never meet. */
export const PROTOCOL = 1;

/** The commit of a parcel. */
type ParcelId = string;

export interface Job {
  batch: string;
  spec: ParcelId;
}

/** A task, known by its place in the spec. */
export interface Standing {
  /** Its session as it last was. */
  account?: ParcelId;
  /** Set while its approval stands: whether there is a change to stack. */
  change?: boolean;
  /** Why the stack sent it back, or why no worker could run it. */
  refusal?: ParcelId;
  /** Its commit on the stack, with the receipt. */
  stacked?: ParcelId;
  decision?: Decision;
}

/** The workflow's input, and all that it takes along when it starts a new history. */
export interface Run extends Job {
  tasks: (Standing & { after: number[]; behind?: number[] })[];
  /** The tasks that have ended, those on the stack in its order. */
  ended: number[];
  tip: Tip;
  attempts: number;
  /** How many commits are checked side by side. */
  width: number;
  /** In US dollars. */
  budget?: number;
  spent: number;
  /** In milliseconds since 1970. */
  deadline: number;
  /** The silence after which a worker is taken for dead, in seconds. */
  lostAfter: number;
  mostEvents: number;
}

export interface News {
  ended: (Standing & { task: number })[];
  spent: number;
}

/** Asked when a worker takes a task up, which may be long after it was queued. */
export interface Now {
  tip: Tip;
  budget?: number;
  spent: number;
  /** No task is to start: the budget is spent, or it has to wait for the next history. */
  postponed: boolean;
}

export interface Assignment extends Pick<Standing, "account" | "refusal"> {
  task: number;
  attempts: number;
  /** The accounts of the tasks that it depends on. */
  after: Change[];
}

export interface Worked extends Omit<Standing, "stacked"> {
  attempts: number;
  cost: number;
}

export interface Change {
  task: number;
  account: ParcelId;
}

/** `final` if the task's agent could do nothing about it. */
export interface Refused {
  refusal: ParcelId;
  final?: boolean;
}

export interface Activities {
  /** With no `decision` if it was postponed. */
  work: (job: Job, assignment: Assignment) => Promise<Worked>;
  merge: (job: Job, change: Change, onto: Tip) => Promise<Tip | Refused>;
  check: (
    job: Job,
    change: Change,
    commit: { onto: Tip; merged: Tip },
  ) => Promise<(Tip & { stacked: ParcelId }) | Refused>;
}

/** Agents have a queue of their own, so that a merge never waits behind one. */
export function agentQueue(queue: string): string {
  return `${queue}/agents`;
}
