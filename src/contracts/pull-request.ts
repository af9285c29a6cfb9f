import * as z from "zod";
import { durationSchema } from "./duration-schema.ts";

/** Something that a pull request's author has to answer. */
export interface Item {
  /** Stays the same for as long as nobody adds to it. */
  key: string;
  /** A remark may ask for nothing. A finding is fixed or disputed. A check can only be made to pass. */
  kind: "finding" | "remark" | "check";
  author: string;
  /** A file and line, or a check's name. */
  place?: string;
  text: string;
  /** The first comment of its review thread. */
  thread?: number;
  url?: string;
  /** Why a debate let it stand. */
  debated?: string;
  /** Whether that debate is the last. It is until someone other than csa adds a commit. */
  final?: boolean;
}

export const OUTCOMES = ["fixed", "mistaken", "stands", "noted"] as const;

/** What became of an item. `mistaken` and `stands` are the ends of a debate. */
export interface Answer {
  key: string;
  outcome: (typeof OUTCOMES)[number];
  /** The head that it was raised on. */
  head: string;
}

/** A round that has begun: the items that went to an employee. */
export interface Mending {
  head: string;
  items: Item[];
  /** How many children the session had before. The next is the employee's run, and the rest are debates. */
  after: number;
}

export const MERGE_METHODS = ["merge", "rebase", "squash"] as const;

export const pullRequestConfigSchema = z.strictObject({
  trigger: z
    .string()
    .trim()
    .default("@codex review")
    .describe("The comment that asks for a review. Empty for a bot that needs no asking"),
  bots: z
    .array(z.string().trim().min(1))
    .default(["chatgpt-codex-connector[bot]"])
    .describe("The review bots' logins. With none, csa review judges"),
  wait: durationSchema.default("10m").describe("For a bot's verdict on one head"),
  ci_wait: durationSchema.default("1h").describe("For CI on one head, once it has been reviewed"),
  poll: durationSchema.default("20s").describe("Between two looks at the pull request"),
  rounds: z.int().positive().max(20).default(3).describe("Rounds of fixes before escalating"),
  merge_method: z.enum(MERGE_METHODS).optional().describe("The first that the repository allows if absent"),
});

export const pullRequestSchema = z.object({
  number: z.int().nullable().describe("Null until it has been opened, as is the url"),
  url: z.string().nullable(),
  base: z.string(),
  head: z.string().describe("The commit that the rest is about"),
  rounds: z.int().describe("How often this dispatch sent work to an employee"),
  reviewed_by: z.string().nullable().describe('Who gave the verdict on that head: a bot\'s login, or "csa review"'),
  fallback: z.string().nullable().describe("Why it was not a bot"),
  ci: z.enum(["passed", "failed", "pending", "none"]).nullable().describe("Null until it has been looked at"),
  merged: z.boolean(),
});

type PullRequestJson = z.infer<typeof pullRequestSchema>;

/** What a session knows of its pull request. It outlasts the dispatch, so that the next one goes on from there. */
export interface PullRequest extends PullRequestJson {
  /** The head at which csa opened it. */
  openedAt: string | null;
  /** Where the head left the base when the bots were first asked about it. */
  askedFrom: string | null;
  /** The heads that fixes have replaced since the user last added a commit. */
  mended: string[];
  /** The head that was found fit to merge. */
  cleared: string | null;
  mending: Mending | null;
  answers: Answer[];
  /** What is still to be answered, though a later commit may make it look outdated, or GitHub never had it. */
  carried: Item[];
  /** What is being waited for. */
  waiting: string | null;
  /** What the manager runs to go on. */
  next: string;
}

/** What is known of a new head. */
export const UNJUDGED = { reviewed_by: null, fallback: null, ci: null, cleared: null };
