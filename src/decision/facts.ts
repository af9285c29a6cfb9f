import type { Reason } from "../contracts/decision.ts";
import type { Evidence } from "../contracts/evidence.ts";
import type { ReportReading } from "../contracts/read-report.ts";
import type { Review } from "../contracts/review.ts";

/** All that is known about one attempt. */
export interface Facts {
  /** Why it was cut short, if it was: `timeout`, `budget_exceeded`, `cancelled` or `interrupted`. */
  stopped?: Reason;
  /** How the agent failed, if it did. It matters only when there is no report. */
  crash?: string;
  /** Absent for work that was made without the runner. */
  reading?: ReportReading;
  /** The tree of its snapshot. */
  tree: string;
  unsaved: string[];
  evidence?: Evidence;
  /** Why a review is needed. Empty if none is. */
  triggers: string[];
  reviews: Review[];
  /** Why there is no verdict, where one was sought. */
  reviewProblem?: string;
  attemptsLeft: number;
  previous?: { tree: string; code: Reason["code"] };
}

/** A ruling, or the failures to send back to the agent. */
export interface Outcome {
  decision: "approve" | "reject" | "escalate" | "retry";
  reasons: Reason[];
}
