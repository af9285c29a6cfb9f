import { head, oneLine } from "../system/text.ts";
import type { Finding, Report } from "./report.ts";

export interface Verdict {
  verdict: "CLEAN" | "HAS_ISSUES";
  findings: Finding[];
  /** Absent in older records. */
  summary?: string;
}

export interface Review extends Verdict {
  tool: string;
  family: string;
  /** Whether the reviewer is of the author's model family. Null where the author is not known. */
  sameFamily: boolean | null;
  tree: string;
  /** A digest of all that the verdict rests on: the tree, the artifacts and the manager's words. */
  subject: string;
}

export function blocks({ severity }: Finding): boolean {
  return severity !== "low";
}

export function isBlocking({ findings }: Verdict): boolean {
  return findings.some(blocks);
}

/** The verdicts of the last review, which may have had several reviewers. */
export function lastReview(reviews: readonly Review[]): Review[] {
  return reviews.slice(reviews.findLastIndex(({ subject }) => subject !== reviews.at(-1)?.subject) + 1);
}

/** The blocking findings of the last review. They stand until another review clears them. */
export function standingFindings(reviews: readonly Review[]): Finding[] {
  return lastReview(reviews).flatMap(({ findings }) => findings.filter(blocks));
}

export function findingInFull({ severity, file, line, summary }: Finding): string {
  const place = file ? ` ${file}${line ? `:${line}` : ""}` : "";
  return oneLine(`[${severity}]${place} ${summary}`);
}

export function describeFinding(finding: Finding): string {
  return head(findingInFull(finding), 2000);
}

/** The verdict in a reviewer's report, or why it holds none. Prose is never read. */
export function readVerdict({ result, review }: Report): Verdict | { problem: string } {
  const { verdict, findings = [] } = review ?? {};
  const blocking = findings.some(blocks);
  if (!verdict) return { problem: "The report has no [review] verdict." };
  if (verdict === "CLEAN" && blocking) return { problem: "The verdict is CLEAN beside a blocking finding." };
  if (verdict === "HAS_ISSUES" && findings.length === 0)
    return { problem: "The verdict is HAS_ISSUES with no finding." };
  // A defect found in half a review is still a defect, but half a review clears nothing.
  if (result.status !== "success" && !blocking) return { problem: `The review's status is ${result.status}.` };
  return { verdict, findings, summary: head(result.summary, 2000) };
}
