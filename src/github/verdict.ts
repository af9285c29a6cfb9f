// Whether a review bot has judged the current head. None of its signs is a stated interface, so one counts only if the
// bot made it and it can be tied to that head.
import { head, oneLine } from "../system/text.ts";
import { sameName } from "./remote.ts";
import type { Comment, Discussion, PullReview, Reaction } from "./schemas.ts";

export interface Signs extends Discussion {
  head: string;
  bots: string[];
  trigger: string;
  /** The trigger that was posted for this head. */
  request: Comment | undefined;
  openedAt: string;
  /** Whether the pull request has had no other head. */
  firstHead: boolean;
  thumbs: { onPull: Reaction[]; onComments: Reaction[] };
}

/** A bot has had its say, be it clean or not; or it has said that it will not. */
export type BotVerdict = { by: string } | { declined: string };

const CLEAN = /\bdid(?:n.t| not) find any major issues\b/i;
const DECLINED = /usage limits?|to use codex here|something went wrong|create an environment for this repo/i;
const SUMMARY = /codex-pull-request-review-summary/;
const FINDING = /!\[P\d Badge\]/;

/** A request that has had no answer for this long is not going to get one. */
const LAPSE_MS = 60 * 60 * 1000;

export function botVerdict(signs: Signs): BotVerdict | undefined {
  const byBot = ({ user }: { user: string }): boolean => isAmong(signs.bots, user);
  const since = signs.firstHead ? signs.openedAt : signs.request?.created_at;
  const fresh = ({ created_at }: { created_at: string }): boolean => since !== undefined && created_at >= since;
  const comments = signs.comments.filter(byBot);
  const thumbs = [
    ...signs.thumbs.onComments,
    ...(since && !awaitsOlderAnswer(signs, since) ? signs.thumbs.onPull : []),
  ];
  const sign =
    signs.reviews.filter(byBot).find((review) => judges(review, signs)) ??
    comments.find(({ body }) => (kindOf(body) === "finding" ? names(body, signs.head) : clears(body, signs.head))) ??
    thumbs.filter(byBot).find((reaction) => reaction.content === "+1" && fresh(reaction));
  if (sign) return { by: sign.user };
  const refusal = comments.filter(fresh).find(({ body }) => kindOf(body) === "declined");
  return refusal && { declined: `${refusal.user} said "${head(oneLine(refusal.body), 120)}"` };
}

/** The comments on which a bot's thumbs-up speaks of this head: the trigger, and its summary while that names the head. */
export function tiedComments({ comments, bots, request, head }: Omit<Signs, "thumbs">): Comment[] {
  const summary = comments.findLast(({ user, body }) => isAmong(bots, user) && SUMMARY.test(body) && names(body, head));
  return [request, summary].filter((comment) => comment !== undefined);
}

/** What a bot's comment is. */
export function kindOf(body: string): "finding" | "clean" | "summary" | "declined" | "other" {
  if (FINDING.test(body)) return "finding";
  if (CLEAN.test(body)) return "clean";
  if (SUMMARY.test(body)) return "summary";
  return DECLINED.test(body.slice(0, 200)) ? "declined" : "other";
}

export function names(body: string, commit: string): boolean {
  return (body.match(/\b[0-9a-f]{7,64}\b/g) ?? []).some((id) => commit.startsWith(id));
}

export function isAmong(logins: readonly string[], login: string): boolean {
  return logins.some((each) => sameName(each, login));
}

function clears(body: string, commit: string): boolean {
  return kindOf(body) === "clean" && names(/Reviewed commit:\W*(\w+)/i.exec(body)?.[1] ?? "", commit);
}

/** A reply in an old thread also comes as a review of the current head, and judges nothing. */
function judges({ id, commit_id, state, body }: PullReview, { head, inline }: Signs): boolean {
  if (commit_id !== head || state === "PENDING" || state === "DISMISSED") return false;
  if (state !== "COMMENTED" || kindOf(body) === "finding" || kindOf(body) === "clean") return true;
  return inline.some((comment) => comment.pull_request_review_id === id && !comment.in_reply_to_id);
}

/** A thumbs-up on the pull request names no commit, so it could be the late answer to a request for an older head. */
function awaitsOlderAnswer(signs: Signs, since: string): boolean {
  if (signs.firstHead) return false;
  const { comments, reviews, bots, trigger, request, openedAt } = signs;
  const asks = ({ id, user, body }: Comment): boolean =>
    id !== request?.id && !isAmong(bots, user) && body.toLowerCase().includes(trigger.toLowerCase());
  const asked = [openedAt, ...comments.filter(asks).map(({ created_at }) => created_at)].filter((at) => at <= since);
  const answers = [
    ...reviews.filter((review) => isAmong(bots, review.user) && judges(review, { ...signs, head: review.commit_id })),
    ...comments.filter(({ user, body }) => isAmong(bots, user) && !["summary", "other"].includes(kindOf(body))),
  ].map((answer) => ("submitted_at" in answer ? answer.submitted_at : answer.created_at));
  return asked.some(
    (at) => Date.parse(since) - Date.parse(at) < LAPSE_MS && !answers.some((answer) => answer >= at && answer < since),
  );
}
