// A record retold attempt by attempt: what the author claimed, and what the runner then found. Pure.
import type { Reason, Ruling } from "../contracts/decision.ts";
import type { Change, Evidence } from "../contracts/evidence.ts";
import type { Report } from "../contracts/report.ts";
import { blocks, describeFinding, type Review } from "../contracts/review.ts";
import type { Usage } from "../contracts/usage.ts";
import { faults } from "../decision/failures.ts";
import type { Recorded } from "./events.ts";

export interface Attempt {
  number: number;
  tool: string;
  model?: string;
  startedAt: string;
  /** Absent while it runs, and if its supervisor died. */
  endedAt?: string;
  /** The author's own. */
  usage: Usage;
  report?: Report;
  change?: Change;
  evidence?: Evidence;
  measuredAt?: string;
  reviews: Review[];
  /** The runner's, if this attempt ended the dispatch. What a landing or the manager made of it is left out. */
  ruling?: Ruling;
}

export function attemptsOf(events: readonly Recorded[]): Attempt[] {
  const attempts: Attempt[] = [];
  let open: Attempt | undefined;
  for (const event of events) {
    // A later `csa review` can still take an approval back, or give the verdict that was missing.
    if (event.type === "reviewed") open = attempts.at(-1);
    if (event.type === "attempt_started") {
      const { tool, model } = event.choice;
      open = { number: attempts.length + 1, tool, model, startedAt: event.at, usage: {}, reviews: [] };
      attempts.push(open);
    } else if (open) Object.assign(open, learn(open, event));
    if (event.type === "approved" || event.type === "closed") open = undefined;
  }
  return attempts;
}

function learn(attempt: Attempt, event: Recorded): Partial<Attempt> {
  switch (event.type) {
    case "attempt_ended": {
      const { at, usage, accepted, model = attempt.model } = event;
      return { endedAt: at, usage, model, report: accepted?.report };
    }
    case "saved":
      return { change: event.snapshot.change };
    case "measured":
      return { evidence: event.evidence, change: event.evidence.work.change, measuredAt: event.at };
    case "reviewed":
      return { reviews: [...attempt.reviews, event.review] };
    case "approved":
    case "closed":
      return { ruling: event.ruling };
    default:
      return {};
  }
}

/** Whether it claimed success, and the runner got as far as measuring that. */
export function wasTested({ report, evidence }: Attempt): boolean {
  return report?.result.status === "success" && evidence !== undefined;
}

/** What told against a claim of success. A failure that is not the author's doing, such as a broken base, does not. */
export function objections(attempt: Attempt): Reason[] {
  const { evidence, reviews } = attempt;
  if (!evidence || !wasTested(attempt)) return [];
  const findings = reviews.flatMap((review) => review.findings.filter(blocks));
  const found = findings.map((finding): Reason => ({ code: "review_findings", message: describeFinding(finding) }));
  return [...faults(evidence), ...found];
}
