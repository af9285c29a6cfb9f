// A receipt is an in-toto Statement in a DSSE envelope. Receipts get published, so the predicate holds no free text but the checks.

import * as z from "zod";
import { DECISIONS } from "./decision.ts";
import { CHECK_KINDS } from "./packet/types.ts";

/** Raised when an older release would misread a receipt. New keys alone do not raise it: readers ignore them. */
export const RECEIPT_VERSION = 1;

export const PREDICATE_TYPE = "urn:csa-runner:receipt";

export const MAX_RECEIPT_BYTES = 1024 * 1024;

const tree = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
const sha256 = z.string().regex(/^[0-9a-f]{64}$/);
const session = z.string().regex(/^[a-z0-9]{1,64}$/);
const amount = z.int().nonnegative();

const checkSchema = z.object({
  text: z.string().describe("As the manager wrote it, with [ROOT] for the checkout's path"),
  kind: z.enum(CHECK_KINDS),
  source: z.enum(["done_when", "gate", "runner"]),
  command: z.string().optional(),
  exit_code: z.int().optional().describe("The one that counts as passing"),
  path: z.string().optional(),
  expect: z.enum(["exists", "absent", "contains"]).optional(),
  content: z.string().optional(),
  redacted: z.boolean().describe("Whether a secret or a path of the machine was taken out, so that it cannot run"),
  gate: sha256.optional().describe("Where the command is one of the gate: its digest as the config has it"),
  passed: z.boolean(),
  passed_on_base: z.boolean().nullable(),
  output: sha256.optional().describe("A digest of how it failed"),
});

export const receiptSchema = z
  .object({
    version: z.literal(RECEIPT_VERSION),
    signer: z.string().describe("The public key, as `csa key` prints it"),
    signed_at: z.string(),
    session,
    parent: session.nullable(),
    kind: z.string().describe("Only a run or a check can cover a commit"),
    depth: z.int().positive().describe("1 for Layer 1. A child covers no commit"),
    decision: z.enum(DECISIONS),
    decided_by: z.enum(["runner", "manager"]),
    reasons: z.array(z.string()).describe("The codes alone"),
    base_tree: tree,
    result_tree: tree,
    merged_trees: z.array(tree).optional().describe("For a check of a merge: the trees of its other parents"),
    change: z.object({
      digest: sha256.nullable().describe("Of each path with its old and new mode and blob. Null if not measured"),
      files: amount,
      added: amount,
      removed: amount,
    }),
    in_scope: z.boolean().nullable().describe("Null if not measured"),
    hooks: z.enum(["passed", "failed", "none", "skipped"]),
    checks: z.array(checkSchema),
    reviews: z.array(
      z.object({
        tool: z.string(),
        family: z.string(),
        same_family: z.boolean().nullable(),
        tree: tree.describe("What the reviewer saw. After a landing on another base, that is not the result tree"),
        verdict: z.enum(["CLEAN", "HAS_ISSUES"]),
        findings: amount,
        findings_digest: sha256,
      }),
    ),
    author: z.object({ tool: z.string(), model: z.string().nullable(), attempts: amount }).nullable(),
    confinement: z.enum(["bubblewrap", "sandbox-exec", "none"]),
    packets: z.array(sha256).describe("Digests of the packet and of each follow-up"),
    report: sha256.nullable().describe("A digest of the accepted report"),
  })
  .meta({ title: "Receipt", description: `The predicate of an in-toto Statement of type ${PREDICATE_TYPE}` });

export type Receipt = z.infer<typeof receiptSchema>;

export type ReceiptCheck = z.infer<typeof checkSchema>;
