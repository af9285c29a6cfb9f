// A verification for a terminal, and for a CI job's page.

import type { CommitVerification, Rerun, Verification } from "../contracts/verification.ts";
import { count, head, lines, oneLine } from "../system/text.ts";

/** GitHub drops a summary of more than 1 MiB. */
const MOST_ROWS = 200;
const MAX_CELL_BYTES = 600;

export function describeVerification(found: Verification): string {
  const headline = `${found.verified ? "VERIFIED" : "NOT VERIFIED"}: ${found.message}`;
  if (found.kind !== "range")
    return lines([headline, ...(found.fix ? [found.fix] : []), ...describeRerun(found.rerun)]);
  const remarkable = found.commits.filter(
    ({ status, rerun }) => rerun || !["exact", "merge", "empty"].includes(status),
  );
  const entries = remarkable.flatMap(({ commit, subject, message, fix, rerun }) => {
    const details = [message, ...(fix ? [fix] : []), ...describeRerun(rerun)];
    return ["", `${commit.slice(0, 10)} ${subject}`, ...details.map((text) => text.replace(/^/gm, "  "))];
  });
  return lines([headline, ...entries]);
}

export function summarizeVerification(found: Verification): string {
  const title = `### Receipts: ${found.verified ? "verified" : "not verified"}`;
  if (found.kind !== "range") return lines([title, "", code(found.message), ""]);
  const commits = found.commits.toSorted((one, other) => Number(one.covered) - Number(other.covered));
  const rest = commits.length - MOST_ROWS;
  const table = ["| Commit | Subject | Covered | Why | Checks, or what to do |", "| --- | --- | --- | --- | --- |"];
  const more = rest > 0 ? ["", `And ${count(rest, "more commit")}.`] : [];
  return lines([title, "", code(found.message), "", ...table, ...commits.slice(0, MOST_ROWS).map(row), ...more, ""]);
}

function row({ commit, subject, covered, message, fix, receipts, rerun }: CommitVerification): string {
  const checks = receipts
    .flatMap((receipt) => receipt.checks)
    .map(({ text, passed }) => (passed ? text : `FAILED: ${text}`));
  const reviews = receipts.flatMap((receipt) => receipt.reviews).map(({ verdict, tool }) => `${verdict} by ${tool}`);
  const shown = fix ?? [...new Set([...checks, ...reviews]), ...describeRerun(rerun)].join("; ");
  return `| ${[commit.slice(0, 10), code(subject), covered ? "yes" : "**no**", code(message), code(shown)].join(" | ")} |`;
}

function describeRerun(rerun: Rerun | undefined): string[] {
  if (!rerun) return [];
  return [
    `${count(rerun.passed.length, "check")} passed again.`,
    ...rerun.skipped.map(({ text, why }) => `Skipped "${oneLine(text)}", as ${why}.`),
  ];
}

/** In a code span nothing is markup, a link or a mention. Only a pipe still ends a table's cell. */
function code(text: string): string {
  const plain = head(oneLine(text), MAX_CELL_BYTES).replace(/\\*\|/g, "\\|");
  const longest = Math.max(0, ...(plain.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return plain && `${fence} ${plain} ${fence}`;
}
