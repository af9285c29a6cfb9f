import type { SessionJson } from "../contracts/session-json.ts";
import { count, some } from "../system/text.ts";
import type { Telling } from "./line.ts";

const CI = {
  passed: "Passed.",
  failed: "Failed.",
  pending: "Not finished.",
  none: "No check ran on this head.",
};

export function tellOfPullRequest({ pull_request: pull, reasons, children, notes, result_path }: SessionJson): Telling {
  const { url, head = "", base, rounds = 0, reviewed_by, fallback, ci, merged } = pull ?? {};
  const reviewer = reviewed_by ? `By ${reviewed_by}` : fallback && "Fell back to csa review";
  return {
    outcome: merged ? "merged" : url ? "not merged" : "no pull request",
    facts: [`${count(rounds, "round")} of fixes`],
    lines: [
      { label: "Why", text: reasons.map(({ code, message }) => `${code}: ${message}`).join(" | "), weight: 8 },
      { label: "Pull request", text: url ? `${url} (${head.slice(0, 10)} into ${base})` : "", weight: 6 },
      { label: "Review", text: reviewer ? `${reviewer}${fallback ? `, as ${fallback}` : ""}.` : "", weight: 4 },
      { label: "CI", text: ci ? CI[ci] : "", weight: 2 },
      { label: "Sessions", text: some(children.toReversed(), 8), weight: 1 },
      { label: "Notes", text: notes.join(" "), weight: 3 },
      { label: "Result", text: result_path, weight: 4 },
    ],
  };
}
