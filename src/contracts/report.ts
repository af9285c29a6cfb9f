import * as z from "zod";
import { SEVERITIES } from "./severity.ts";

export const STATUSES = ["success", "partial", "needs_clarification", "error"] as const;
export type Status = (typeof STATUSES)[number];

export const STANCES = ["APPROVE", "REVISE", "REJECT"] as const;
export type Stance = (typeof STANCES)[number];

export const MAX_REPORT_BYTES = 1024 * 1024;

const words = z.string().trim().min(1, "must not be empty");
const amount = z.int().nonnegative();
const moment = z.union([z.string(), z.date()]);

/** One of these words, in any letter case. */
function anyCase<const Word extends string>(choices: readonly [Word, ...Word[]]): z.ZodType<Word> {
  const spelled = (value: unknown): unknown =>
    choices.find((choice) => typeof value === "string" && choice.toLowerCase() === value.trim().toLowerCase()) ?? value;
  return z.preprocess(spelled, z.enum(choices));
}

const findingSchema = z.object({
  severity: anyCase(SEVERITIES).describe("All but low block"),
  file: z.string().optional(),
  line: amount.optional(),
  summary: words,
});

export const reportSchema = z
  .object({
    result: z.object({
      status: anyCase(STATUSES),
      attempt_nonce: z.string().describe("The value of CSA_RESULT_TOML_ATTEMPT_NONCE"),
      summary: words,
      error_code: z.string().optional(),
      session_id: z.string().optional(),
    }),
    report: z
      .object({
        what_was_done: z.string().optional().describe("Required for success and partial"),
        key_decisions: z.array(z.string()).optional(),
        risks_identified: z.array(z.string()).optional().describe("Leaving it out calls a reviewer"),
        files_changed: amount.optional(),
        tests_added: amount.optional(),
        tests_passing: z.boolean().optional(),
        disputes: z
          .array(z.object({ item: z.int().positive(), reason: words }))
          .optional()
          .describe("Under csa pr: the items that are held to be mistaken, by their numbers"),
        no_request: z.array(z.int().positive()).optional().describe("Under csa pr: the remarks that ask for no change"),
      })
      .optional(),
    timing: z.object({ started_at: moment.optional(), ended_at: moment.optional() }).optional(),
    tool: z.object({ name: z.string().optional() }).optional(),
    review: z
      .object({
        author_tool: z.string().optional(),
        reviewer_tool: z.string().optional(),
        verdict: anyCase(["CLEAN", "HAS_ISSUES"]).optional().describe("Counts only in a reviewer's report"),
        findings: z.array(findingSchema).optional(),
      })
      .optional(),
    debate: z
      .object({
        verdict: anyCase(STANCES).optional().describe("Counts only in a debater's report"),
        key_points: z.array(words).optional(),
        argument: z.string().optional().describe("For the other debater. what_was_done stands in if it is absent"),
      })
      .optional(),
    artifacts: z
      .object({
        todo_path: z.string().optional(),
        commit_hash: z.string().optional(),
        review_result: z.string().optional().describe("Counts for nothing"),
      })
      .optional(),
    clarification: z
      .object({
        questions: z.array(words).optional().describe("Required for needs_clarification"),
        blocking_reason: z.string().optional(),
      })
      .optional(),
  })
  .superRefine(({ result: { status }, report, clarification }, context) => {
    const missing = (...path: string[]): void =>
      context.addIssue({ code: "custom", path, message: `is required when the status is ${status}` });
    if ((status === "success" || status === "partial") && !report?.what_was_done?.trim()) {
      missing("report", "what_was_done");
    }
    if (status === "needs_clarification" && !clarification?.questions?.length) missing("clarification", "questions");
  })
  .meta({ title: "Report", description: "The result.toml that an agent writes at the end of an attempt" });

export type Report = z.infer<typeof reportSchema>;
export type Finding = z.infer<typeof findingSchema>;
