// A second agent's verdict on one exact tree.

import { chooseReviewers } from "../../agents/choose.ts";
import type { Seat } from "../../agents/panel.ts";
import type { Config } from "../../contracts/config.ts";
import { isBlocking, lastReview, type Review, readVerdict } from "../../contracts/review.ts";
import type { Facts } from "../../decision/facts.ts";
import { renderPrompt } from "../../session/prompts.ts";
import type { Turn } from "../../session/turn.ts";
import { Consultant, type Silence } from "./consultant.ts";
import { type Matter, matterOfSession } from "./material.ts";

/** The review of a session's own measured work. Work that was made without the runner has no `authorFamily`. */
export async function review(
  turn: Turn,
  authorFamily?: string,
): Promise<Pick<Facts, "reviews" | "reviewProblem" | "stopped">> {
  const { site, record } = turn;
  const { evidence, reviews } = record.session;
  if (!evidence) throw new Error("There is nothing to review.");
  const matter = { ...matterOfSession(record.session, evidence), authorFamily };
  // Asking again about the same work would only shop for a better verdict.
  const same = reviews.filter((earlier) => earlier.subject === matter.subject);
  const kept = same.findLast(isBlocking) ?? same.at(-1);
  if (kept && !lastReview(reviews).includes(kept)) record.append({ type: "reviewed", review: kept });
  if (kept) return { reviews: [kept] };

  const given = await askReviewer(turn, chooseReviewers(site.config, site.repository.root, authorFamily), matter);
  return "verdict" in given
    ? { reviews: [given] }
    : { reviews: [], reviewProblem: given.problem, stopped: given.stopped };
}

/** Records the verdict, if there is one. */
export async function askReviewer(turn: Turn, seat: Seat, matter: Matter): Promise<Review | Silence> {
  if (seat.length === 0) return { problem: whyNoReviewer(turn.site.config) };
  const reviewer = new Consultant(turn, "review", seat, matter);
  const heard = await reviewer
    .ask({
      read: readVerdict,
      prompt: (values, resumed) => renderPrompt(resumed ? "reviewer-retry" : "reviewer", values),
    })
    .finally(() => reviewer.leave());
  if (!("answer" in heard)) return heard;
  const { tool, family } = heard.tool;
  const { authorFamily, work, subject } = matter;
  const sameFamily = authorFamily === undefined ? null : family === authorFamily;
  const given = { ...heard.answer, tool, family, sameFamily, tree: work.tree, subject };
  turn.record.append({ type: "reviewed", review: given });
  return given;
}

function whyNoReviewer({ review: { tool }, run }: Config): string {
  if (tool === "none") return 'The review tool is set to "none".';
  if (tool !== "auto") return `The review tool (${tool}) is not installed.`;
  return `No agent is installed that can review${run.budget === undefined ? "" : " within a budget"}.`;
}
