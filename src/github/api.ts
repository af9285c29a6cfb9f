import * as z from "zod";
import { type Gh, graphql, ifRefused, listAll, readText, request } from "./gh.ts";
import { sameName } from "./remote.ts";
import {
  type CiReports,
  type Comment,
  checkRunSchema,
  commentSchema,
  type Discussion,
  type GitHubRepository,
  inlineCommentSchema,
  type Pull,
  pullSchema,
  type Reaction,
  reactionSchema,
  repositorySchema,
  reviewSchema,
  statusSchema,
  type Threads,
  workflowRunSchema,
} from "./schemas.ts";

const threadSchema = z.object({
  isResolved: z.boolean(),
  isOutdated: z.boolean(),
  comments: z.object({ nodes: z.array(z.object({ fullDatabaseId: z.coerce.number() })) }),
});

const reviewerSchema = z.object({
  authorCanPushToRepository: z.boolean(),
  author: z.object({ login: z.string() }).nullable(),
});

/** One repository. Calls go one at a time, as GitHub asks. */
export class GitHub {
  readonly gh: Gh;
  /** `OWNER/REPO`. */
  readonly name: string;

  constructor(gh: Gh, name: string) {
    this.gh = gh;
    this.name = name;
  }

  repository(): Promise<GitHubRepository> {
    return request(this.gh, { path: `repos/${this.name}` }, repositorySchema);
  }

  /** REST has no answer to this for an app's token. */
  async viewer(): Promise<string> {
    const schema = z.object({ viewer: z.object({ login: z.string() }) });
    return (await graphql(this.gh, "query { viewer { login } }", {}, schema)).viewer.login;
  }

  /** Those from a branch of the repository `from`, newest first. */
  async pullsFrom(from: string, branch: string): Promise<Pull[]> {
    const head = encodeURIComponent(`${from.split("/")[0]}:${branch}`);
    const pulls = await this.#list(`pulls?state=all&head=${head}`, pullSchema);
    return pulls.filter((pull) => pull.head.ref === branch && sameName(pull.head.repo?.full_name, from));
  }

  pull(number: number): Promise<Pull> {
    return request(this.gh, { path: `repos/${this.name}/pulls/${number}` }, pullSchema);
  }

  open(from: string, branch: string, fields: { base: string; title: string; body: string }): Promise<Pull> {
    const head = from === this.name ? { head: branch } : { head: `${from.split("/")[0]}:${branch}`, head_repo: from };
    return this.#write("POST", "pulls", { ...fields, ...head }, pullSchema);
  }

  describe(number: number, body: string): Promise<Pull> {
    return this.#write("PATCH", `pulls/${number}`, { body }, pullSchema);
  }

  /** On the pull request, or in the review thread that starts with the comment `thread`. */
  comment(number: number, body: string, thread?: number): Promise<Comment> {
    const path = thread === undefined ? `issues/${number}/comments` : `pulls/${number}/comments/${thread}/replies`;
    return this.#write("POST", path, { body }, commentSchema);
  }

  /** GitHub refuses unless `sha` is still the head. */
  async merge(number: number, sha: string, method: string): Promise<void> {
    const merged = z.object({ merged: z.literal(true) });
    await this.#write("PUT", `pulls/${number}/merge`, { sha, merge_method: method }, merged);
  }

  /** Reviews are read before their comments, so that none is seen without them. */
  async discussion(number: number): Promise<Discussion> {
    return {
      comments: await this.#list(`issues/${number}/comments`, commentSchema),
      reviews: await this.#list(`pulls/${number}/reviews`, reviewSchema),
      inline: await this.#list(`pulls/${number}/comments`, inlineCommentSchema),
    };
  }

  /** On the pull request, or on one of its comments. */
  thumbsUp(on: { pull: number } | { comment: number }): Promise<Reaction[]> {
    const subject = "pull" in on ? on.pull : `comments/${on.comment}`;
    return this.#list(`issues/${subject}/reactions?content=%2B1`, reactionSchema).catch(ifRefused([404], []));
  }

  async threads(number: number): Promise<Threads> {
    const fields = "isResolved isOutdated comments(first: 1) { nodes { fullDatabaseId } }";
    const threads = await this.#nodes(number, "reviewThreads", fields, threadSchema);
    return new Map(
      threads.flatMap(({ comments, ...state }) => comments.nodes.map((first) => [first.fullDatabaseId, state])),
    );
  }

  /** Undefined if GitHub will not say. An author's `author_association` does not tell: a member may only be able to read. */
  async canWrite(number: number, login: string): Promise<boolean | undefined> {
    const path = `repos/${this.name}/collaborators/${encodeURIComponent(login)}/permission`;
    const answer = await request(this.gh, { path }, z.object({ permission: z.string() }))
      .catch(ifRefused([404], { permission: "none" }))
      .catch(ifRefused([403], undefined));
    if (answer) return answer.permission === "admin" || answer.permission === "write";
    // Only those who can push may ask that. Anyone may ask it of a review's author.
    const reviewers = await this.#nodes(
      number,
      "reviews",
      "authorCanPushToRepository author { login }",
      reviewerSchema,
    );
    return reviewers.find(({ author }) => sameName(author?.login, login))?.authorCanPushToRepository;
  }

  async ci(commit: string): Promise<CiReports> {
    const workflows = this.#list(`actions/runs?head_sha=${commit}`, workflowRunSchema, "workflow_runs");
    return {
      // Where Actions is off, or closed to this login. Its jobs are check runs in any case.
      workflows: await workflows.catch(ifRefused([403, 404], [])),
      runs: await this.#list(`commits/${commit}/check-runs`, checkRunSchema, "check_runs"),
      statuses: await this.#list(`commits/${commit}/status`, statusSchema, "statuses"),
    };
  }

  jobLog(job: number): Promise<string> {
    return readText(this.gh, `repos/${this.name}/actions/jobs/${job}/logs`);
  }

  #list<T>(path: string, item: z.ZodType<T>, key?: string): Promise<T[]> {
    return listAll(this.gh, `repos/${this.name}/${path}`, item, key);
  }

  #write<T>(method: "POST" | "PATCH" | "PUT", path: string, body: object, schema: z.ZodType<T>): Promise<T> {
    return request(this.gh, { method, path: `repos/${this.name}/${path}`, body }, schema);
  }

  async #nodes<T>(number: number, connection: string, fields: string, node: z.ZodType<T>): Promise<T[]> {
    const query = `query ($owner: String!, $name: String!, $number: Int!, $after: String) {
      repository(owner: $owner, name: $name) { pullRequest(number: $number) {
        page: ${connection}(first: 100, after: $after) { nodes { ${fields} } pageInfo { hasNextPage endCursor } }
      } }
    }`;
    const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });
    const pullRequest = z.object({ page: z.object({ nodes: z.array(node), pageInfo }) });
    const schema = z.object({ repository: z.object({ pullRequest }) });
    const [owner, name] = this.name.split("/");
    const nodes: T[] = [];
    for (let after: string | null = null; ; ) {
      const data: z.infer<typeof schema> = await graphql(this.gh, query, { owner, name, number, after }, schema);
      const { page } = data.repository.pullRequest;
      nodes.push(...page.nodes);
      if (!page.pageInfo.hasNextPage) return nodes;
      after = page.pageInfo.endCursor;
    }
  }
}
