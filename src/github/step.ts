// What to do about a pull request whose head has been reviewed.
import type { Reason } from "../contracts/decision.ts";
import type { Item } from "../contracts/pull-request.ts";
import { count, head, oneLine, some } from "../system/text.ts";
import type { CiCheck } from "./ci.ts";

export interface Situation {
  /** Findings and remarks that have no answer. */
  open: Item[];
  checks: CiCheck[];
  /** Who has requested changes. */
  objectors: string[];
  /** Null while GitHub works it out. */
  mergeable: boolean | null;
  /** Whether checks have had time to appear since the push. */
  settled: boolean;
  /** Whether the wait for CI is over. */
  overdue: boolean;
  roundsLeft: number;
}

export type Step =
  { do: "mend" } | { do: "wait"; for: string } | { do: "escalate"; reasons: Reason[] } | { do: "approve" };

export function nextStep({ open, checks, objectors, mergeable, settled, overdue, roundsLeft }: Situation): Step {
  const inState = (state: CiCheck["state"]): CiCheck[] => checks.filter((check) => check.state === state);
  const [failed, pending, stuck] = [inState("failed"), inState("pending"), inState("stuck")];
  // The rest may fail too, and one round can then mend them all.
  if (open.length === 0 && pending.length > 0 && !overdue) return { do: "wait", for: `CI: ${named(pending)}` };
  if (open.length > 0 || failed.length > 0) {
    if (roundsLeft > 0) return { do: "mend" };
    const failing = failed.map(({ name }) => name);
    return { do: "escalate", reasons: unanswered("The rounds are used up.", open, failing) };
  }
  if (!settled) return { do: "wait", for: "CI to start" };
  if (mergeable === null && !overdue) return { do: "wait", for: "GitHub to look for conflicts" };

  const obstacles = [
    mergeable === false && "The branch conflicts with its base. Merge the base into it.",
    mergeable === null && "GitHub has not told in time ([pr] ci_wait) whether the branch conflicts with its base.",
    pending.length > 0 && `CI has not finished in time ([pr] ci_wait): ${named(pending)}.`,
    stuck.length > 0 && `CI has to be run again, or allowed to run: ${named(stuck)}.`,
    objectors.length > 0 && `${some(objectors)} requested changes, and has to approve or be dismissed.`,
  ].filter((message) => message !== false);
  if (obstacles.length === 0) return { do: "approve" };
  return { do: "escalate", reasons: obstacles.map((message) => ({ code: "pr_blocked", message })) };
}

export function unanswered(why: string, open: Item[], failed: string[]): Reason[] {
  const told = open.map(({ author, place, text }) =>
    head(oneLine(`${author}${place ? ` on ${place}` : ""}: ${text}`), 300),
  );
  const reasons: (Reason | false)[] = [
    open.length > 0 && {
      code: "review_findings",
      message: `${why} ${count(open.length, "finding")} left: ${some(told)}`,
    },
    failed.length > 0 && { code: "check_failed", message: `${why} CI fails: ${some(failed.map(oneLine))}.` },
  ];
  return reasons.filter((reason) => reason !== false);
}

function named(checks: CiCheck[]): string {
  return some(
    checks.map(({ name, state, ending }) => oneLine(state === "stuck" ? `${name} (${ending})` : name)),
    5,
  );
}
