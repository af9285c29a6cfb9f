import * as z from "zod";
import { DECISIONS, REASON_CODES } from "./decision.ts";
import { debateJsonSchema, reviewJsonSchema } from "./opinion-json.ts";
import { CHECK_KINDS } from "./packet/types.ts";
import { pullRequestSchema } from "./pull-request.ts";
import { STATUSES } from "./report.ts";
import { SEVERITIES } from "./severity.ts";
import { KINDS } from "./task.ts";

const texts = z.array(z.string());
const figure = z.number().optional();

const reviewSchema = z.object({
  tool: z.string(),
  family: z.string(),
  same_family: z
    .boolean()
    .nullable()
    .describe("Whether the reviewer is of the author's model family, if that is known"),
  tree: z.string(),
  verdict: z.enum(["CLEAN", "HAS_ISSUES"]),
  findings: z.array(
    z.object({
      severity: z.enum(SEVERITIES),
      file: z.string().optional(),
      line: z.int().optional(),
      summary: z.string(),
    }),
  ),
});

export const sessionJsonSchema = z
  .object({
    session: z.string(),
    kind: z.enum(KINDS),
    parent: z.string().nullable(),
    role: z.string().nullable(),
    title: z.string().describe("The start of the packet"),
    repository: z.string(),
    created_at: z.string(),
    state: z.enum(["queued", "running", "done"]),
    pid: z.int().nullable().describe("The supervisor's, until done"),
    decision: z.enum(DECISIONS).nullable().describe("Null until done"),
    decided_by: z.enum(["runner", "manager"]).nullable(),
    reasons: z.array(z.object({ code: z.enum(REASON_CODES), message: z.string() })),
    status: z.enum(STATUSES).nullable().describe("From the report, as are the next four"),
    summary: z.string().nullable(),
    what_was_done: z.string().nullable(),
    risks: texts,
    questions: texts,
    checks: z.array(
      z.object({
        text: z.string(),
        kind: z.enum(CHECK_KINDS),
        passed: z.boolean(),
        passed_on_base: z.boolean().nullable(),
      }),
    ),
    original_checks: z
      .object({ files: texts, failed: texts })
      .nullable()
      .describe(
        "Files of the checks that the change edits or deletes, and the checks that fail with them as they were",
      ),
    hooks: z.enum(["passed", "failed", "none", "skipped"]),
    changes: z.object({ files: texts, added: z.int(), removed: z.int() }),
    commit: z.string().nullable().describe("The change as one commit in the caller's repository"),
    landed: z.boolean(),
    landed_as: z.enum(["commit", "edits"]).nullable(),
    attempts: z.int(),
    tool: z.string(),
    model: z.string().nullable(),
    confinement: z.enum(["bubblewrap", "sandbox-exec", "none"]),
    review_triggers: texts.describe("Why a review was needed"),
    reviews: z.array(reviewSchema).describe("The verdicts on the work as it stands"),
    review: reviewJsonSchema.optional().describe("For a review, whose `changes` are what it judged"),
    debate: debateJsonSchema.optional(),
    pull_request: pullRequestSchema.optional(),
    children: texts,
    tasks: z
      .array(
        z.object({
          name: z.string(),
          depends_on: texts,
          session: z.string().nullable(),
          decision: z.enum(DECISIONS).nullable().describe("Null for a task that has not ended, or never ran"),
        }),
      )
      .optional()
      .describe("A batch's"),
    todo_path: z.string().optional().describe("A plan's TODO.md"),
    planned: z
      .object({ tasks: z.int().describe("In tasks.toml"), commands: texts.describe("What their checks would run") })
      .optional(),
    usage: z
      .object({ input_tokens: figure, cached_tokens: figure, output_tokens: figure, cost_usd: figure })
      .describe("Of the author, reviewers and children, as far as their tools report it"),
    artifacts: texts.describe("Paths, never content"),
    notes: texts,
    result_path: z.string().describe("The runner's result.toml, there once the session is done"),
    receipt_path: z.string().nullable().describe("The signed receipt. Null until done, or if the key cannot be used"),
    next: z.string().describe("The command to run next"),
  })
  .meta({ title: "Session", description: "What --json prints for a session" });

export type SessionJson = z.infer<typeof sessionJsonSchema>;
