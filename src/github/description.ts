// A pull request's title and description, from its commits' messages and what their receipts show.
import type { Receipt } from "../contracts/receipt.ts";
import type { CommitVerification } from "../contracts/verification.ts";
import { count, head, some } from "../system/text.ts";
import { codeSpan, fenced } from "./markdown.ts";

export type Commit = Pick<CommitVerification, "commit" | "subject" | "covered" | "status" | "receipts"> & {
  /** Its whole message. */
  text: string;
};

/** Leaves room for a person's own words within GitHub's limit. */
const MAX_BYTES = 40_000;
const MAX_MESSAGE_BYTES = 4000;

export function titleOf(commits: readonly Commit[], branch: string): string {
  return head(commits.find(({ status }) => status !== "merge")?.subject || branch, 200);
}

/** `inert` is applied to every word that is not csa's own. */
export function describeCommits(commits: readonly Commit[], inert: (text: string) => string): string {
  const span = (text: string): string => codeSpan(inert(head(text, 200)));
  const parts = [
    `Covered by a receipt: ${commits.filter(({ covered }) => covered).length} of ${count(commits.length, "commit")}.`,
  ];
  let room = MAX_BYTES;
  for (const [index, { commit, text, status, covered, receipts }] of commits.entries()) {
    const shown = receipts.slice(0, 5).flatMap((receipt) => tellReceipt(receipt, span));
    const uncovered = status === "no_receipt" || status === "not_fetched" ? "No receipt" : `Not covered (${status})`;
    const lines = covered ? shown : [uncovered];
    if (status === "carried_over") lines.push("The receipt is for this change on another base");
    if (lines.length === 0) lines.push("Changes nothing of its own");
    const part = [
      `### ${commit.slice(0, 10)}`,
      fenced(inert(head(text, MAX_MESSAGE_BYTES))),
      lines.map((line) => `- ${line}`).join("\n"),
    ].join("\n\n");
    room -= Buffer.byteLength(part) + 2;
    if (room < 0) return [...parts, `And ${count(commits.length - index, "more commit")}.`].join("\n\n");
    parts.push(part);
  }
  return parts.join("\n\n");
}

function tellReceipt(
  { author, decided_by, checks, hooks, reviews, confinement }: Receipt,
  span: (text: string) => string,
): string[] {
  const results = (passed: boolean): string =>
    some(
      checks
        .filter((check) => check.passed === passed)
        .map(({ text, command, exit_code }) => span(command && !exit_code ? command : text)),
    );
  return [
    `Approved by the ${decided_by}${author ? `, written by ${span(author.tool)}` : ""}${confinement === "none" ? ", unconfined" : ""}`,
    results(true) && `Passed: ${results(true)}`,
    results(false) && `Failed: ${results(false)}`,
    !checks.some(({ kind }) => kind === "command") && "No command checked it",
    hooks === "passed" && "The git hooks passed",
    ...reviews.slice(-5).map(({ tool, verdict }) => `Reviewed by ${span(tool)}: ${verdict}`),
  ].filter((line): line is string => Boolean(line));
}
