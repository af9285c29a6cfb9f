// Gets a verdict on the head.
import type { Item } from "../../contracts/pull-request.ts";
import { findingInFull, standingFindings } from "../../contracts/review.ts";
import { codeSpan } from "../../github/markdown.ts";
import type { Discussion, Pull, Reaction } from "../../github/schemas.ts";
import { type BotVerdict, botVerdict, isAmong, tiedComments } from "../../github/verdict.ts";
import { nextCommand } from "../../session/next.ts";
import { digest } from "../../system/digest.ts";
import { count, some } from "../../system/text.ts";
import { Halt, millisecondsOf, type Shepherd } from "./shepherd.ts";
import { reviewContext } from "./texts.ts";

const LOCAL_REVIEW = "csa review";

/** Returns once a bot, or else `csa review`, has judged the head. */
export async function getVerdict(pr: Shepherd): Promise<void> {
  if (pr.state.reviewed_by === null) {
    const verdict = await askBots(pr);
    pr.update("by" in verdict ? { reviewed_by: verdict.by, fallback: null } : { fallback: verdict.declined });
  }
  if (pr.state.reviewed_by === null) await reviewLocally(pr);
  pr.update({ waiting: null });
}

export function triggerMark(head: string): string {
  return `trigger ${head}`;
}

async function askBots(pr: Shepherd): Promise<BotVerdict> {
  const { bots, trigger, wait } = pr.config;
  const { head, fallback } = pr.state;
  if (bots.length === 0) return { declined: "no bot is configured" };
  if (await hasWidened(pr)) return { declined: "the base has changed" };
  const deadline = Date.now() + millisecondsOf(wait);
  for (;;) {
    const pull = await pr.pull();
    const discussion = await pr.github.discussion(pr.number);
    const verdict = await readSigns(pr, pull, discussion);
    if (verdict && "by" in verdict) return verdict;
    pr.botsGone ??= fallback ? undefined : verdict?.declined;
    const declined = fallback ?? pr.botsGone;
    if (declined) return { declined };
    if (trigger) await pr.postOnce(discussion, triggerMark(head), trigger);
    if (Date.now() >= deadline) {
      const silence = `${some(bots)} gave no verdict within ${typeof wait === "number" ? `${wait}s` : wait}`;
      // One that has never spoken here is not installed, and later rounds need not wait for it.
      if (![...discussion.comments, ...discussion.reviews].some(({ user }) => isAmong(bots, user)))
        pr.botsGone = silence;
      return { declined: silence };
    }
    await pr.wait(`the verdict of ${some(bots)}`, deadline);
  }
}

/** Whether another base has brought in commits that the bots were not asked about. Their signs name only the head. */
async function hasWidened(pr: Shepherd): Promise<boolean> {
  const from = await pr.forkPoint();
  const askedFrom = pr.state.askedFrom ?? from;
  pr.update({ askedFrom });
  return !(await pr.includes(from, askedFrom));
}

async function readSigns(pr: Shepherd, pull: Pull, discussion: Discussion): Promise<BotVerdict | undefined> {
  const { head, openedAt } = pr.state;
  const { bots, trigger } = pr.config;
  const request = pr.posted(discussion, triggerMark(head));
  const signs = {
    ...discussion,
    head,
    bots,
    trigger,
    request,
    openedAt: pull.created_at,
    firstHead: openedAt === head,
  };
  const onComments: Reaction[] = [];
  for (const { id } of tiedComments(signs)) onComments.push(...(await pr.github.thumbsUp({ comment: id })));
  return botVerdict({ ...signs, thumbs: { onComments, onPull: await pr.github.thumbsUp({ pull: pr.number }) } });
}

async function reviewLocally(pr: Shepherd): Promise<void> {
  const { head, fallback, carried } = pr.state;
  pr.update({ waiting: null });
  // Those that an employee has not fixed are judged again, and this review's findings take their place.
  const isEarlier = ({ author, debated }: Item): boolean => author === LOCAL_REVIEW && !debated;
  const review = await pr.ask({
    kind: "review",
    cwd: pr.order.repository.root,
    range: `${await pr.forkPoint()}..${head}`,
    context: reviewContext(carried.filter(isEarlier)),
  });
  pr.signal.throwIfAborted();
  const { decision, reasons = [] } = review.ruling ?? {};
  const findings = decision === "approve" ? [] : standingFindings(review.reviews).map(findingInFull);
  if (decision === "escalate" || (decision !== "approve" && findings.length === 0)) {
    throw new Halt(reasons, reasons[0]?.code === "review_split" ? nextCommand(review) : undefined);
  }
  const outcome = findings.length > 0 ? count(findings.length, "blocking finding") : "no blocking finding";
  const text = `${codeSpan(LOCAL_REVIEW)} judged ${head}, with ${outcome}. It stood in for a bot: ${codeSpan(pr.inert(fallback ?? ""))}`;
  await pr.postOnce(await pr.github.discussion(pr.number), `reviewed ${head}`, text);
  const items = findings.map((finding): Item => {
    return { key: `local-${digest([head, finding])}`, kind: "finding", author: LOCAL_REVIEW, text: finding };
  });
  pr.update({ reviewed_by: LOCAL_REVIEW, carried: [...carried.filter((item) => !isEarlier(item)), ...items] });
}
