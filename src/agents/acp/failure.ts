import { RequestError, type StopReason } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { ToolFailure } from "../../contracts/failure.ts";
import { validate } from "../../contracts/validate.ts";
import { kindOfStatus } from "../adapter.ts";

type Kind = ToolFailure["kind"];

/** Ends the dialogue. */
export class Failure extends Error {
  readonly kind: Kind;

  constructor(message: string, kind: Kind = "other") {
    super(message);
    this.kind = kind;
  }
}

const CODES: Record<number, Kind> = {
  [-32000]: "login",
  [-32003]: "quota",
  [-32004]: "provider",
};

/** OpenCode has one code for most errors, and names the class in the data. */
const CLASSES = new Map<string | undefined, Kind>([
  ["APIError", "provider"],
  ["ContextOverflowError", "context"],
]);

const dataSchema = z.object({ errorName: z.string().optional(), details: z.string().optional() }).catch({});

/** Undefined for an error that the agent did not state, such as a closed connection. */
export function failureOf(error: unknown): ToolFailure | undefined {
  if (error instanceof Failure) return { kind: error.kind, message: error.message };
  if (!(error instanceof RequestError)) return undefined;
  const { errorName, details } = dataSchema.parse(error.data);
  // Some agents pass on the HTTP status as their code.
  const kind = CODES[error.code] ?? (error.code < 600 ? kindOfStatus(error.code) : "other");
  return {
    kind: kind === "other" ? (CLASSES.get(errorName) ?? kind) : kind,
    message: `${[error.message, details].filter(Boolean).join(": ")} (error ${error.code})`,
  };
}

const STOPS = new Map<string, ToolFailure | null>([
  ["end_turn", null],
  ["max_tokens", { kind: "context", message: "It reached its limit of tokens." }],
  ["max_turn_requests", { kind: "other", message: "It reached its limit of requests for one turn." }],
  ["refusal", { kind: "other", message: "It refused to go on." }],
] satisfies [StopReason, ToolFailure | null][]);

export function failureOfStop(reason: string): ToolFailure | null {
  const known = STOPS.get(reason);
  return known === undefined ? { kind: "other", message: `It ended its turn as "${reason}".` } : known;
}

/** The SDK checks requests, but hands replies over as they came. */
export async function checked<T>(schema: z.ZodType<T>, reply: Promise<unknown>): Promise<T> {
  const valid = validate(schema, (await reply) ?? {});
  if (!valid.ok) throw new Failure(`Its reply does not follow the protocol: ${valid.problem}.`);
  return valid.value;
}
