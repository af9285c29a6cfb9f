// Reads what there is to do on a pull request.
import type { Item } from "../../contracts/pull-request.ts";
import { type CiCheck, ciChecks, logExcerpt } from "../../github/ci.ts";
import { currentItems, isAnswered, objections, postedAnswers } from "../../github/feedback.ts";
import { markOf } from "../../github/markdown.ts";
import type { Discussion } from "../../github/schemas.ts";
import type { Situation } from "../../github/step.ts";
import { isAmong } from "../../github/verdict.ts";
import { digest } from "../../system/digest.ts";
import { ToolError } from "../../system/errors.ts";
import type { Shepherd } from "./shepherd.ts";
import { triggerMark } from "./verdict.ts";

export type Observed = Omit<Situation, "overdue" | "roundsLeft">;

export async function observe(pr: Shepherd): Promise<Observed> {
  const { github, config, target } = pr;
  const { head, mended, answers, carried } = pr.state;
  // Taken first, so that it is not true of checks which were read before it was.
  const { settled } = pr;
  const { mergeable = null } = await pr.pull();
  const checks = ciChecks(await github.ci(head));
  const discussion = await github.discussion(pr.number);
  const feedback = {
    ...discussion,
    head,
    mended,
    threads: discussion.inline.length > 0 ? await github.threads(pr.number) : new Map(),
    writers: await pr.writers(discussion),
    bots: config.bots,
    trigger: config.trigger,
    viewer: target.viewer,
    askedAt: pr.posted(discussion, triggerMark(head))?.created_at,
  };
  const known = [...answers, ...postedAnswers(feedback)];
  // A person can resolve a thread, or delete it.
  const kept = carried.filter(({ thread }) => !thread || feedback.threads.get(thread)?.isResolved === false);
  const items = new Map([...currentItems(feedback), ...kept].map((item) => [item.key, item]));
  noteIgnored(pr, discussion, [...feedback.writers, ...config.bots]);
  return {
    open: [...items.values()].filter((item) => !isAnswered(item, known, head)),
    objectors: objections(feedback).map(({ user }) => user),
    checks,
    mergeable,
    settled,
  };
}

/** A log may have expired, or be closed to this login. The check's name and summary are then all there is. */
export async function itemOfCheck(pr: Shepherd, { name, ending, output, job, url }: CiCheck): Promise<Item> {
  const unavailable = (error: unknown): string => {
    if (error instanceof ToolError) return "";
    throw error;
  };
  const log = job === undefined ? "" : await pr.github.jobLog(job).then(logExcerpt, unavailable);
  const text = [`It ended in ${ending}. ${url}`, output, log].filter(Boolean).join("\n\n");
  return { key: `check-${digest(name)}`, kind: "check", author: "CI", place: name, text };
}

function noteIgnored(pr: Shepherd, { comments, reviews, inline }: Discussion, heeded: string[]): void {
  const said = [...comments, ...reviews, ...inline].filter(({ user, body }) => user && body && !markOf(body));
  pr.ignored = [...new Set(said.map(({ user }) => user))].filter((user) => !isAmong(heeded, user));
}
