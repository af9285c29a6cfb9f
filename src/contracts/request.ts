// What a client asks of a supervisor, and what it hears back. An agent's requests arrive as files, so they are validated.
import * as z from "zod";
import { MAX_ATTEMPTS, MAX_PACKET_BYTES, MAX_SECONDS } from "./limits.ts";
import type { Reading } from "./packet/types.ts";

const session = z.string().regex(/^[a-z0-9]+$/);
const word = z.string().min(1);

const runRequestSchema = z.strictObject({
  kind: z.literal("run"),
  cwd: z.string(),
  /** Absent for a follow-up that only says to carry on. */
  text: z.string().max(MAX_PACKET_BYTES).optional(),
  file: z.string().optional(),
  scope: z.array(z.string()),
  doneWhen: z.array(z.string()),
  session: session.optional(),
  readOnly: z.boolean().optional(),
  review: z.boolean().optional(),
  land: z.boolean().optional(),
  dryRun: z.boolean().optional(),
  unconfined: z.boolean().optional(),
  attempts: z.int().positive().max(MAX_ATTEMPTS).optional(),
  timeout: z.number().positive().max(MAX_SECONDS).optional(),
  budget: z.number().positive().optional(),
  deadline: z.number().positive().max(MAX_SECONDS).optional(),
  tool: word.optional(),
  tier: word.optional(),
  model: word.optional(),
});

const decideRequestSchema = z.strictObject({
  kind: z.literal("decide"),
  session,
  decision: z.enum(["approve", "reject"]),
  reason: word,
});

export const requestSchema = z.discriminatedUnion("kind", [
  runRequestSchema,
  decideRequestSchema,
  z.strictObject({ kind: z.literal("land"), session }),
  z.strictObject({ kind: z.literal("kill"), session }),
  z.strictObject({ kind: z.literal("clean"), days: z.number().nonnegative() }),
  z.strictObject({ kind: z.literal("recover"), session: session.optional() }),
]);

export type Request = z.infer<typeof requestSchema>;
export type RunRequest = z.infer<typeof runRequestSchema>;
export type DecideRequest = z.infer<typeof decideRequestSchema>;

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
}

export interface Cleaned {
  removed: string[];
  /** Old sessions whose work has neither landed nor been discarded. */
  kept: string[];
  workspaces: number;
}

export type Answer<R extends Request> = R extends { kind: "run" }
  ? Admitted | Preview
  : R extends { kind: "clean" }
    ? Cleaned
    : R extends { kind: "recover" }
      ? null
      : Admitted;

export type Reply =
  { answer: Answer<Request> } | { refusal: { cause: string; fix: string; exitCode: 1 | 2 } } | { bug: string };
