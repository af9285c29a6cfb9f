// What `--json` adds for a review and a debate.
import * as z from "zod";
import { DECISIONS } from "./decision.ts";
import { STANCES } from "./report.ts";

const texts = z.array(z.string());

export const reviewJsonSchema = z.object({
  scope: z.string().describe("What was judged, in words"),
  session: z.string().nullable().describe("The session that was judged"),
  mode: z.enum(["standard", "security"]),
  claims: z
    .object({ tool: z.string(), summary: z.string(), what_was_done: z.string().nullable(), risks: texts })
    .nullable()
    .describe("What the author of that session reported"),
  fix: z
    .object({ session: z.string(), decision: z.enum(DECISIONS), landed: z.boolean() })
    .nullable()
    .describe("The run that --fix gave the findings to, as it ended"),
});

export const debateJsonSchema = z.object({
  session: z.string().nullable().describe("The session that the question is about"),
  rounds: z.int(),
  same_family: z.boolean().describe("Whether both debaters are of one model family"),
  positions: z
    .array(z.object({ tool: z.string(), family: z.string(), verdict: z.enum(STANCES), key_points: texts }))
    .describe("Each debater's last word"),
});

export type ReviewJson = z.infer<typeof reviewJsonSchema>;
