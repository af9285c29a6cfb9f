// What a session takes along to another machine. Its conversation, workspace, logs and config stay behind.
import type { Task } from "../contracts/task.ts";
import type { Session } from "./session.ts";

const CARRIED = [
  "messages",
  "attempts",
  "agents",
  "ranMs",
  "choice",
  "confinement",
  "usage",
  "accepted",
  "commits",
  "commitMessage",
  "everChanged",
  "setAside",
  "ignored",
  "delivered",
  "ownFiles",
  "adopted",
  "work",
  "evidence",
  "triggers",
  "reviews",
  "notes",
  "approvedBefore",
  "approval",
  "landed",
  "ruling",
  "signed",
] as const;

export type Carried = Pick<Session, (typeof CARRIED)[number]>;

/** The account that the session was last sent or received as. Of two, the one with the higher `serial` is newer. */
export interface Posted {
  parcel: string;
  serial: number;
  /** Set if it left artifacts behind, which only the sender has. */
  partial?: boolean;
}

export type CarryEvent =
  | { type: "imported"; posted: Posted; carried: Carried; task: Task; artifacts: string[] }
  | { type: "exported"; posted: Posted };

export function carriedOf(session: Carried): Carried {
  return Object.fromEntries(CARRIED.map((key) => [key, session[key]])) as Carried;
}

export function carryEffect(event: CarryEvent): Partial<Session> {
  if (event.type === "exported") return { posted: event.posted };
  const { posted, task, artifacts } = event;
  const left = { conversation: undefined, slot: undefined, variables: undefined, stage: undefined, move: undefined };
  return { ...carriedOf(event.carried), ...left, state: "done", posted, task, artifacts };
}
