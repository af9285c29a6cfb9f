// The parts of GitHub's answers that are used.
import * as z from "zod";

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");

/** The login. An account that was deleted has none. */
const user = z
  .object({ login: z.string() })
  .nullish()
  .transform((account) => account?.login ?? "");

const sha = z.string().regex(/^[0-9a-f]{40,64}$/);

export const repositorySchema = z.object({
  full_name: z.string(),
  default_branch: z.string(),
  parent: z.object({ full_name: z.string() }).optional(),
  // Not shown to everyone.
  allow_merge_commit: z.boolean().default(true),
  allow_rebase_merge: z.boolean().default(true),
  allow_squash_merge: z.boolean().default(true),
});

export const pullSchema = z.object({
  number: z.int(),
  html_url: z.string(),
  state: z.enum(["open", "closed"]),
  body: text,
  created_at: z.string(),
  merged_at: z.string().nullish(),
  /** Absent from a list, and null while GitHub works it out. */
  mergeable: z.boolean().nullish(),
  head: z.object({ sha, ref: z.string(), repo: z.object({ full_name: z.string() }).nullish() }),
  base: z.object({ ref: z.string() }),
});

export const commentSchema = z.object({ id: z.int(), user, body: text, html_url: text, created_at: z.string() });

export const inlineCommentSchema = commentSchema.extend({
  path: z.string(),
  line: z.int().nullish(),
  in_reply_to_id: z.int().nullish(),
  pull_request_review_id: z.int().nullish(),
  /** `commit_id` moves on with the branch, and this does not. */
  original_commit_id: text,
});

export const reviewSchema = z.object({
  id: z.int(),
  user,
  body: text,
  html_url: text,
  state: z.string(),
  commit_id: text,
  submitted_at: text,
});

export const reactionSchema = z.object({ user, content: z.string(), created_at: z.string() });

export const checkRunSchema = z.object({
  id: z.int(),
  name: z.string(),
  status: z.string(),
  conclusion: text,
  html_url: text,
  app: z.object({ slug: text }).nullish(),
  output: z.object({ title: text, summary: text, text }),
});

export const statusSchema = z.object({ context: z.string(), state: z.string(), description: text, target_url: text });

export const workflowRunSchema = z.object({ id: z.int(), name: text, status: text, conclusion: text, html_url: text });

export type GitHubRepository = z.infer<typeof repositorySchema>;
export type Pull = z.infer<typeof pullSchema>;
export type Comment = z.infer<typeof commentSchema>;
export type InlineComment = z.infer<typeof inlineCommentSchema>;
export type PullReview = z.infer<typeof reviewSchema>;
export type Reaction = z.infer<typeof reactionSchema>;

/** All that has been said on a pull request, each list oldest first. */
export interface Discussion {
  comments: Comment[];
  reviews: PullReview[];
  inline: InlineComment[];
}

/** What only GraphQL tells of a review thread, by the id of its first comment. */
export type Threads = Map<number, { isResolved: boolean; isOutdated: boolean }>;

export interface CiReports {
  runs: z.infer<typeof checkRunSchema>[];
  statuses: z.infer<typeof statusSchema>[];
  workflows: z.infer<typeof workflowRunSchema>[];
}
