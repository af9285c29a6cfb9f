// What `csa role` and `csa signal` ask of a supervisor, and what they hear back.
import * as z from "zod";
import type { RoleSettings } from "./roles.ts";
import type { Signal } from "./signal.ts";

const name = z.string();
const flag = z.boolean().optional();

const querySchema = z.discriminatedUnion("action", [
  z.strictObject({ action: z.literal("office") }),
  z.strictObject({ action: z.literal("roles") }),
  z.strictObject({ action: z.literal("role"), role: name }),
  z.strictObject({ action: z.literal("check") }),
  z.strictObject({ action: z.literal("send"), to: name, from: name.optional(), text: z.string() }),
  z.strictObject({ action: z.literal("inbox"), role: name.optional(), unread: flag, ack: flag }),
  z.strictObject({ action: z.literal("show"), id: name }),
  z.strictObject({ action: z.literal("ack"), ids: z.array(name) }),
  z.strictObject({ action: z.literal("remind"), id: name }),
  z.strictObject({ action: z.literal("escalate"), id: name }),
]);

export const orgRequestSchemas = [
  z.strictObject({ kind: z.literal("org"), cwd: z.string(), query: querySchema }),
  // An agent that waits for a signal gives up its slot meanwhile.
  z.strictObject({ kind: z.literal("idle"), idle: z.boolean() }),
] as const;

export type Query = z.infer<typeof querySchema>;

export interface RoleJson extends Omit<RoleSettings, "reports_to"> {
  name: string;
  done_when: string[];
  /** By its name, however the config spells it. */
  reports_to: string | null;
  reports: string[];
  dispatches_to: string[];
  unread_signals: number;
  unread_documents: number;
}

export interface RoleDetails extends RoleJson {
  /** Its charter, skills, knowledge and handover, from the repository's root. */
  resources: string[];
  documents: { path: string; state: "read" | "unread" }[];
}

export interface RegistryCheck {
  roles: number;
  problems: string[];
  notes: string[];
}

/** A client does its own waiting, on the files in `office`, so that no supervisor or channel is kept busy. */
export interface Answers {
  office: string;
  roles: RoleJson[];
  role: RoleDetails;
  check: RegistryCheck;
  send: { signal: Signal; office: string; ackTimeout: number };
  /** The signals have the state in which they were found. */
  inbox: { signals: Signal[]; office: string; role: string };
  show: Signal;
  ack: Signal[];
  remind: Signal;
  /** Null if the recipient has no superior. */
  escalate: Signal | null;
}
