import { head, oneLine } from "../system/text.ts";
import type { Finding, Report } from "./report.ts";

export interface Verdict {
  verdict: "CLEAN" | "HAS_ISSUES";
  findings: Finding[];
}

export interface Review extends Verdict {
  tool: string;
  family: string;
  /** Whether the reviewer is of the author's model family. */
  sameFamily: boolean;
  tree: string;
  /** A digest of all that the verdict rests on: the tree, the artifacts and the manager's words. */
  subject: string;
}

export function blocks({ severity }: Finding): boolean {
  return severity !== "low";
}

/** The blocking findings of the last review. They stand until another review clears them. */
export function standingFindings(reviews: readonly Review[]): Finding[] {
  return reviews.at(-1)?.findings.filter(blocks) ?? [];
}

export function describeFinding({ severity, file, line, summary }: Finding): string {
  const place = file ? ` ${file}${line ? `:${line}` : ""}` : "";
  return head(oneLine(`[${severity}]${place} ${summary}`), 2000);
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
  return { verdict, findings };
}
