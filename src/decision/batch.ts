import type { Decision, Reason } from "../contracts/decision.ts";

const MOST_REASONS = 50;

interface Ended {
  name: string;
  session: string | null;
  decision: Decision | null;
  reason?: Reason;
}

/** Why a batch is not approved: empty only if all its tasks are. Questions come first, as nobody else can answer them. */
export function batchReasons(tasks: readonly Ended[], stopped: Reason | undefined): Reason[] {
  if (tasks.every(({ decision }) => decision === "approve")) return [];
  const rank = ({ code }: Reason): number => (code === "needs_clarification" ? 0 : code === stopped?.code ? 3 : 2);
  const own = tasks.flatMap(({ name, session, reason }) => {
    if (!reason) return [];
    const who = session ? `${name} (session ${session})` : name;
    return { rank: rank(reason), code: reason.code, message: `${who}: ${reason.message}` };
  });
  const reasons = [...own, ...(stopped ? [{ ...stopped, rank: 1 }] : [])].sort((one, other) => one.rank - other.rank);
  if (reasons.length === 0) return [{ code: "interrupted", message: "Not every task has run." }];
  return reasons.slice(0, MOST_REASONS).map(({ code, message }) => ({ code, message }));
}
