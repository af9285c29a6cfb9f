export const DECISIONS = ["approve", "reject", "escalate"] as const;
export type Decision = (typeof DECISIONS)[number];

export const REASON_CODES = [
  "report_missing",
  "report_invalid",
  "nonce_mismatch",
  "partial",
  "needs_clarification",
  "error",
  "out_of_scope",
  "hook_failed",
  "check_failed",
  "false_claim",
  "preexisting_failure",
  "needs_network",
  "review_findings",
  "review_unavailable",
  "review_split",
  "debate_rejected",
  "debate_unsettled",
  "agent_failed",
  "timeout",
  "budget_exceeded",
  "cancelled",
  "interrupted",
  "unsaved_edit",
  "land_conflict",
  "untrusted_result",
  "head_moved",
  "pr_blocked",
  "manager_decision",
] as const;

export interface Reason {
  code: (typeof REASON_CODES)[number];
  message: string;
}

export interface Ruling {
  decision: Decision;
  reasons: Reason[];
  /** The work conflicts with newer files or fails among them, so landing it again would not help. */
  unmergeable?: true;
}

export function escalate(code: Reason["code"], message: string): Ruling {
  return { decision: "escalate", reasons: [{ code, message }] };
}
