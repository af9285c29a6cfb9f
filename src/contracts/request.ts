// What a client asks of a supervisor, and what it hears back. The MCP tools' arguments and the library's options derive
// from these schemas, descriptions included, so keep those short.

import * as z from "zod";
import { MAX_ATTEMPTS, MAX_PACKET_BYTES, MAX_SECONDS } from "./limits.ts";
import { type Answers, orgRequestSchemas, type Query } from "./org-request.ts";
import type { Reading } from "./packet/types.ts";

const session = z.string().regex(/^[a-z0-9]+$/);
const word = z.string().min(1);
const text = z.string().max(MAX_PACKET_BYTES);
const flag = z.boolean().optional();

/** What every request that starts a session may say. */
const dispatched = z.strictObject({
  cwd: z.string(),
  unconfined: flag.describe("Run agents and checks without the sandbox"),
  timeout: z.number().positive().max(MAX_SECONDS).optional().describe("Seconds for each attempt and check"),
  budget: z.number().positive().optional().describe("US dollars in all"),
  deadline: z.number().positive().max(MAX_SECONDS).optional().describe("Seconds in all"),
  tool: word.optional().describe("claude-code, codex, gemini, opencode or a configured one"),
  tier: word.optional(),
  model: word.optional(),
  role: word.optional(),
});

const bounds = {
  scope: z.array(z.string()).optional().describe("Globs of the paths that may change"),
  doneWhen: z.array(z.string()).optional().describe('Conditions, best as commands: "`npm test` passes"'),
};

/** For requests that have an employee work. */
const worked = dispatched.extend({
  ...bounds,
  readOnly: flag,
  review: flag.describe("Call a reviewer in any case"),
  land: flag.describe("Land the change if it is approved"),
  dryRun: flag,
  attempts: z.int().positive().max(MAX_ATTEMPTS).optional(),
});

/** `file` is where the text came from. A follow-up with no text only says to carry on. */
const packet = { text: text.optional(), file: z.string().optional() };

/** What a loop's `when` printed, and the id that the loop has chosen for its run. */
const looped = { observed: text.optional(), newId: session.optional() };

const cluster = { cluster: flag.describe("Run on Temporal workers"), remote: word.optional(), queue: word.optional() };

const commits = { commit: word.optional(), range: word.optional().describe("A..B") };
const rounds = z.int().positive().max(20).optional();

const dispatchRequestSchemas = [
  worked.extend({ kind: z.literal("run"), ...packet, ...looped, session: session.optional() }),
  worked.omit({ readOnly: true, land: true }).extend({ kind: z.literal("plan"), ...packet }),
  worked.omit({ readOnly: true }).extend({ kind: z.literal("implement"), ...cluster, ...packet, session }),
  worked.extend({ kind: z.literal("batch"), ...cluster, text, file: z.string().optional(), fresh: flag }),
  dispatched.extend({
    kind: z.literal("review"),
    session: session.optional(),
    diff: flag.describe("The uncommitted work"),
    ...commits,
    branch: word.optional().describe("The branch that yours left"),
    files: z.array(word).min(1).optional().describe("Paths or globs, judged whole"),
    reviewers: z.int().positive().max(10).optional(),
    consensus: z.enum(["unanimous", "majority"]).optional(),
    context: text.optional().describe("A spec to judge against"),
    file: packet.file,
    mode: z.enum(["standard", "security"]).optional(),
    fresh: flag,
    fix: flag.describe("Have an employee fix the findings"),
    land: flag,
  }),
  dispatched.extend({ kind: z.literal("debate"), text, session: session.optional(), rounds }),
  dispatched.extend({
    kind: z.literal("check"),
    ...bounds,
    ...commits,
    files: z.array(word).optional().describe("Check only these paths of the uncommitted edit"),
    lane: word.optional().describe("The lane that has claimed those paths"),
    review: flag,
  }),
  dispatched.extend({ kind: z.literal("pr"), base: word.optional(), rounds, merge: flag }),
] as const;

const decideRequestSchema = z.strictObject({
  kind: z.literal("decide"),
  session,
  decision: z.enum(["approve", "reject"]),
  reason: word,
});

export const requestSchema = z.discriminatedUnion("kind", [
  ...dispatchRequestSchemas,
  ...orgRequestSchemas,
  decideRequestSchema,
  z.strictObject({ kind: z.literal("land"), session }),
  z.strictObject({ kind: z.literal("kill"), session }),
  z.strictObject({ kind: z.literal("clean"), days: z.number().nonnegative() }),
  z.strictObject({ kind: z.literal("recover"), session: session.optional() }),
]);

export type Request = z.infer<typeof requestSchema>;
export type RequestOf<Kind extends Request["kind"]> = Extract<Request, { kind: Kind }>;
/** A request that starts a session, or follows one up. */
export type DispatchRequest = z.infer<(typeof dispatchRequestSchemas)[number]>;

/** The session to wait for. */
export interface Admitted {
  session: string;
  /** True if it was running already. */
  joined: boolean;
  notes: string[];
}

/** What `--dry-run` shows. */
export interface Preview {
  readings: Reading[];
  read_only: boolean;
  gate: string[];
  setup: string[];
  tools: string[];
  notes: string[];
  /** A batch's, each with its line of the drawing. */
  tasks?: { name: string; depends_on: string[]; line: string; readings: Reading[]; tools: string[] }[];
}

export interface Cleaned {
  removed: string[];
  /** Old sessions whose work has neither landed nor been discarded. */
  kept: string[];
  workspaces: number;
  signals: number;
}

export type Answer<R extends Request> = R extends DispatchRequest
  ? Admitted | Preview
  : R extends { kind: "clean" }
    ? Cleaned
    : R extends { kind: "recover" | "idle" }
      ? null
      : R extends { kind: "org" }
        ? Answers[Query["action"]]
        : Admitted;

export type Reply =
  { answer: Answer<Request> } | { refusal: { cause: string; fix: string; exitCode: 1 | 2 } } | { bug: string };
