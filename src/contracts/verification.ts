// What `csa verify` is asked, and what its `--json` prints.
import * as z from "zod";
import { receiptSchema } from "./receipt.ts";

export const verifyRequestSchema = z.strictObject({
  cwd: z.string(),
  range: z.string().optional().describe("`A..B`. Give this or `file`"),
  file: z.string().optional().describe("A receipt, or a bare result.toml"),
  nonce: z.string().optional().describe("For a result.toml. By default the current attempt's"),
  keys: z.array(z.string()).optional().describe("More keys to trust: lines of `csa key`, or files that hold one"),
  exact: z.boolean().optional().describe("Refuse what is only carried over"),
  rerun: z.boolean().optional().describe("Run the receipts' checks again"),
  unconfined: z.boolean().optional(),
});

export type VerifyRequest = z.infer<typeof verifyRequestSchema>;

/** Why a receipt covers no commit, from the nearest miss to the furthest. */
export const REFUSALS = [
  "gate_missing",
  "override",
  "withdrawn",
  "not_approved",
  "unknown_key",
  "bad_signature",
  "malformed",
] as const;

const COVERED = ["exact", "carried_over", "merge", "empty"] as const;
const UNCOVERED = ["no_receipt", "not_fetched", "changed", "not_exact", "check_failed", ...REFUSALS] as const;

const rerunSchema = z.object({
  passed: z.array(z.string()),
  failed: z.array(z.object({ text: z.string(), failure: z.string() })),
  skipped: z.array(z.object({ text: z.string(), why: z.string() })),
});

const commitSchema = z.object({
  commit: z.string(),
  subject: z.string(),
  covered: z.boolean(),
  status: z.enum([...COVERED, ...UNCOVERED]),
  message: z.string(),
  fix: z.string().nullable().describe("What to run, where it is not covered"),
  receipts: z.array(receiptSchema).describe("Those that cover it: one, or a squash's chain in order"),
  rerun: rerunSchema.optional(),
});

const answer = { verified: z.boolean(), message: z.string() };

const rangeSchema = z.object({
  kind: z.literal("range"),
  ...answer,
  base: z.string().describe("The commit whose csa.toml was trusted"),
  head: z.string(),
  commits: z.array(commitSchema).describe("Oldest first"),
});

const fileSchema = z.object({
  kind: z.enum(["receipt", "report"]),
  ...answer,
  code: z.string().nullable().describe("Why it did not verify"),
  fix: z.string().nullable(),
  receipt: receiptSchema.optional().describe("There if a trusted key signed it"),
  rerun: rerunSchema.optional(),
});

export const verificationSchema = z
  .union([rangeSchema, fileSchema])
  .meta({ title: "Verification", description: "What csa verify --json prints" });

export type Verification = z.infer<typeof verificationSchema>;
export type RangeVerification = z.infer<typeof rangeSchema>;
export type FileVerification = z.infer<typeof fileSchema>;
export type CommitVerification = z.infer<typeof commitSchema>;
export type Rerun = z.infer<typeof rerunSchema>;
