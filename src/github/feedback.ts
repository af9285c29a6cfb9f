// Which of the things said on a pull request are work.
import { type Answer, type Item, OUTCOMES } from "../contracts/pull-request.ts";
import { digest } from "../system/digest.ts";
import { markOf } from "./markdown.ts";
import type { Comment, Discussion, InlineComment, PullReview, Threads } from "./schemas.ts";
import { isAmong, kindOf, names } from "./verdict.ts";

export interface Feedback extends Discussion {
  head: string;
  /** The heads that csa's own fixes have replaced. A fix can make a thread outdated that its employee never saw. */
  mended: string[];
  threads: Threads;
  bots: string[];
  /** The people with write access. */
  writers: string[];
  /** The login that csa posts as. */
  viewer: string;
  trigger: string;
  /** When the bots were asked about this head. */
  askedAt: string | undefined;
}

/** What the bots and the people with write access have raised that applies to the head, answered or not. */
export function currentItems(feedback: Feedback): Item[] {
  return [...threadItems(feedback), ...reviewItems(feedback), ...commentItems(feedback)];
}

/** Those whose last word is to request changes. Only they can take that back. */
export function objections({ reviews, writers }: Pick<Feedback, "reviews" | "writers">): PullReview[] {
  const decisive = reviews.filter(({ state }) => ["APPROVED", "CHANGES_REQUESTED", "DISMISSED"].includes(state));
  const last = new Map(decisive.map((review) => [review.user, review]));
  return [...last.values()].filter(({ state, user }) => state === "CHANGES_REQUESTED" && isAmong(writers, user));
}

export function answerMark({ outcome, key, head }: Answer): string {
  return `${outcome} ${key} ${head}`;
}

/** The answers that csa has posted, be it from another machine. A stranger's copy of a mark answers nothing. */
export function postedAnswers({ comments, inline, writers, viewer }: Feedback): Answer[] {
  return [...comments, ...inline].flatMap(({ user, body }) => {
    const [word, key, head] = markOf(body)?.split(" ") ?? [];
    const outcome = OUTCOMES.find((each) => each === word);
    return outcome && key && head && isAmong([viewer, ...writers], user) ? { outcome, key, head } : [];
  });
}

/** A fix does not count on the very head that it was to mend, to which a branch can be reset. */
export function isAnswered({ key }: Item, answers: readonly Answer[], head: string): boolean {
  return answers.some(
    (answer) =>
      answer.key === key && answer.outcome !== "stands" && (answer.outcome !== "fixed" || answer.head !== head),
  );
}

function threadItems({ inline, reviews, threads, bots, writers, head, mended }: Feedback): Item[] {
  const drafts = new Set(reviews.filter(({ state }) => state === "PENDING").map(({ id }) => id));
  const byThread = new Map<number, InlineComment[]>();
  for (const comment of inline.filter((each) => !drafts.has(each.pull_request_review_id ?? 0))) {
    const thread = comment.in_reply_to_id ?? comment.id;
    byThread.set(thread, [...(byThread.get(thread) ?? []), comment]);
  }
  return [...byThread].flatMap(([thread, all]): Item | [] => {
    const said = all.filter(({ user, body }) => isAmong([...bots, ...writers], user) && !markOf(body));
    // A person's reply opens the matter again. A bot's does not, or two programs would talk for ever.
    const last = said.findLast(({ id, user }) => id === thread || !isAmong(bots, user));
    const [first] = all;
    const { isResolved, isOutdated } = threads.get(thread) ?? {};
    if (!first || !last || isResolved) return [];
    const answeredAt = all.findLast(({ body }) => markOf(body))?.id ?? Number.POSITIVE_INFINITY;
    if (isOutdated && ![head, ...mended].includes(first.original_commit_id) && last.id < answeredAt) return [];
    return {
      key: keyOf("thread", last),
      kind: last.id === thread || last.id < answeredAt ? "finding" : "remark",
      author: last.user,
      place: first.line ? `${first.path}:${first.line}` : first.path,
      text: said.map(({ user, body }) => (said.length > 1 ? `${user}: ${body}` : body)).join("\n\n"),
      thread,
      url: last.html_url,
    };
  });
}

function reviewItems(feedback: Feedback): Item[] {
  const { reviews, bots, writers, head } = feedback;
  const standing = objections(feedback);
  return reviews.flatMap((review) => {
    const { user, state, body, commit_id } = review;
    if (state === "PENDING" || state === "DISMISSED") return [];
    if (isAmong(bots, user)) {
      const finds = commit_id === head && (state === "CHANGES_REQUESTED" || kindOf(body) === "finding");
      return finds ? itemOf("finding", "review", { ...review, body: body || "Requests changes." }) : [];
    }
    if (!body.trim()) return [];
    if (standing.includes(review)) return itemOf("finding", "review", review);
    return state === "COMMENTED" && isAmong(writers, user) ? itemOf("remark", "review", review) : [];
  });
}

function commentItems({ comments, bots, writers, head, trigger, askedAt }: Feedback): Item[] {
  return comments.flatMap((comment) => {
    const { user, body, created_at } = comment;
    if (markOf(body) || ["", trigger.toLowerCase()].includes(body.trim().toLowerCase())) return [];
    if (!isAmong(bots, user)) return isAmong(writers, user) ? itemOf("remark", "comment", comment) : [];
    const current = names(body, head) || (askedAt !== undefined && created_at >= askedAt);
    if (current && kindOf(body) === "finding") return itemOf("finding", "comment", comment);
    return current && kindOf(body) === "other" ? itemOf("remark", "comment", comment) : [];
  });
}

function itemOf(kind: Item["kind"], source: string, said: Omit<Comment, "created_at">): Item {
  return { key: keyOf(source, said), kind, author: said.user, text: said.body, url: said.html_url };
}

/** An edit makes it another item. */
function keyOf(source: string, { id, body }: Pick<Comment, "id" | "body">): string {
  return `${source}-${id}-${digest(body).slice(0, 8)}`;
}
