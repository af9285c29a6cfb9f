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
}

export function blocks({ severity }: Finding): boolean {
  return severity !== "low";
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
