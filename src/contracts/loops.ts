import * as z from "zod";
import { MAX_SECONDS } from "./limits.ts";

const word = z.string().regex(/\S/, "must not be empty");

export const loopSchema = z.strictObject({
  role: word,
  schedule: word.describe("A cron expression, or a nickname such as @daily"),
  timezone: word.optional().describe("Such as Europe/Paris. The machine's own if absent"),
  packet: word.describe("The packet's text, or the path of its file from the repository root"),
  when: word.optional().describe("A command that decides whether an agent is started: exit 0 for yes, 1 for no"),
  when_timeout: z.number().positive().max(MAX_SECONDS).default(300).describe("Seconds"),
  read_only: z.boolean().default(false),
  land: z.boolean().default(false).describe("Bring approved work into the checkout"),
  budget: z.number().positive().optional().describe("US dollars for each run"),
});

export type LoopSettings = z.infer<typeof loopSchema>;
