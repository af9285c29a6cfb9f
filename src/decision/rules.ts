import type { Reason } from "../contracts/decision.ts";
import type { Report } from "../contracts/report.ts";
import type { Review } from "../contracts/review.ts";
import { head, oneLine, some } from "../system/text.ts";
import type { Facts, Outcome } from "./facts.ts";
import { faults, obstacles } from "./failures.ts";
import { blockingFindings, disagreement } from "./verdicts.ts";

interface Rule {
  outcome: "retry" | "escalate";
  when(facts: Facts): Reason[];
}

/** The first rule that finds something decides. */
const RULES: Rule[] = [
  { outcome: "escalate", when: ({ stopped }) => (stopped ? [stopped] : []) },
  { outcome: "escalate", when: unsavedEdits },
  { outcome: "escalate", when: crashWithoutReport },
  { outcome: "retry", when: ({ reading }) => (reading && "refusal" in reading ? [reading.refusal] : []) },
  { outcome: "escalate", when: ({ reading }) => (reading && "report" in reading ? unfinished(reading.report) : []) },
  {
    outcome: "escalate",
    when: ({ evidence }) => (evidence ? [] : [{ code: "interrupted", message: "The work was not measured." }]),
  },
  { outcome: "retry", when: ({ evidence }) => (evidence ? faults(evidence) : []) },
  { outcome: "escalate", when: ({ evidence }) => (evidence ? obstacles(evidence) : []) },
  { outcome: "escalate", when: (facts) => disagreement(verdicts(facts)) },
  { outcome: "retry", when: (facts) => blockingFindings(verdicts(facts)) },
  { outcome: "escalate", when: missingVerdict },
];

export function decide(facts: Facts): Outcome {
  for (const rule of RULES) {
    const reasons = rule.when(facts);
    if (reasons.length === 0) continue;
    return { decision: rule.outcome === "retry" && !worthRetrying(facts, reasons) ? "reject" : rule.outcome, reasons };
  }
  return { decision: "approve", reasons: [] };
}

/** Whether a verdict is all that stands between these facts and approval. */
export function awaitsReview(facts: Facts): boolean {
  return decide(facts).reasons[0]?.code === "review_unavailable";
}

function worthRetrying({ attemptsLeft, previous, tree }: Facts, reasons: Reason[]): boolean {
  return attemptsLeft > 0 && !(previous?.tree === tree && previous.code === reasons[0]?.code);
}

function unsavedEdits({ unsaved }: Facts): Reason[] {
  return unsaved.length > 0 ? [{ code: "unsaved_edit", message: `A commit cannot hold ${some(unsaved, 5)}.` }] : [];
}

function crashWithoutReport({ crash, reading }: Facts): Reason[] {
  const missing = reading && "refusal" in reading && reading.refusal.code === "report_missing";
  return crash !== undefined && missing ? [{ code: "agent_failed", message: crash }] : [];
}

function unfinished({ result, report, clarification }: Report): Reason[] {
  if (result.status === "success") return [];
  const details = {
    partial: [result.summary, ...(report?.risks_identified ?? [])],
    needs_clarification: [clarification?.blocking_reason || result.summary],
    error: [result.error_code, result.summary],
  };
  return [{ code: result.status, message: head(oneLine(details[result.status].filter(Boolean).join(" / ")), 2000) }];
}

/** A verdict speaks for one exact tree. */
function verdicts({ reviews, evidence }: Facts): Review[] {
  return reviews.filter(({ tree }) => tree === evidence?.work.tree);
}

function missingVerdict(facts: Facts): Reason[] {
  if (facts.triggers.length === 0 || verdicts(facts).length > 0) return [];
  const message = `${facts.reviewProblem ?? "There is no verdict."} A review is needed: ${facts.triggers.join("; ")}.`;
  return [{ code: "review_unavailable", message }];
}
