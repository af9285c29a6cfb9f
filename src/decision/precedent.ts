// What earlier sessions about the very same change still hold against it. Pure.
import type { Finding } from "../contracts/report.ts";
import { blocks, isBlocking, lastReview, type Review } from "../contracts/review.ts";

/** One session's dealings with the change. */
export interface Precedent {
  session: string;
  at: string;
  /** Its verdicts on the change, of which those of the last review stand. */
  reviews: Review[];
  /** Whether those were given on the very trees that are in question now. */
  sameTrees: boolean;
  /** Who approved it, if anyone did. */
  approvedBy?: "runner" | "manager";
  landed?: true;
  /** The manager's reason, if they rejected it. */
  rejection?: string;
}

export interface Objections {
  /** Sessions whose verdicts block these very trees, and so decide. */
  blocking: Precedent[];
  /** Findings that were made on another base, or that the manager overruled. Only a reviewer can clear them. */
  doubts: Finding[];
  /** The manager's last word, if that is a rejection. */
  rejected?: Precedent;
}

export function objections(precedents: readonly Precedent[]): Objections {
  // A verdict is copied into each session that it bears on, and an approval of any of them settles it.
  const approvedDespite = (by: Precedent["approvedBy"]): Set<string> =>
    new Set(precedents.filter(({ approvedBy }) => approvedBy === by).flatMap(({ reviews }) => reviews.map(identity)));
  const [cleared, overruled] = [approvedDespite("runner"), approvedDespite("manager")];
  const open = ({ reviews }: Precedent): Review[] =>
    lastReview(reviews).filter((review) => isBlocking(review) && !cleared.has(identity(review)));
  const last = precedents
    .filter(({ approvedBy, landed, rejection }) => approvedBy === "manager" || landed || rejection !== undefined)
    .toSorted((one, other) => (one.at < other.at ? -1 : 1))
    .at(-1);
  return {
    blocking: precedents.filter((each) => each.sameTrees && open(each).some((one) => !overruled.has(identity(one)))),
    doubts: precedents.flatMap(open).flatMap(({ findings }) => findings.filter(blocks)),
    rejected: last?.rejection === undefined ? undefined : last,
  };
}

function identity(review: Review): string {
  return JSON.stringify(review);
}
