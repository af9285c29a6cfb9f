// How each tool and model has fared. docs/watching.md defines every figure. Pure.

import type { Mark } from "../session/marks.ts";
import { group } from "../system/group.ts";

export interface Score {
  tool: string;
  model: string | null;
  sessions: number;
  approved: number;
  rejected: number;
  escalated: number;
  approval_rate: number | null;
  claims: number;
  overruled: number;
  overruled_rate: number | null;
  /** How many overruled claims had each reason code. One claim can have several. */
  overruled_by: Record<string, number>;
  attempts: number;
  seconds: number;
  /** Null if no attempt had a cost. */
  cost_usd: number | null;
  /** How many of the attempts that sum holds. */
  costed_attempts: number;
}

/** From the attempts of each finished session. The most used comes first. */
export function scorecardOf(sessions: readonly Mark[][]): Score[] {
  const lasts = new Set(sessions.map((attempts) => attempts.at(-1)));
  const byAuthor = group(sessions.flat().map((mark) => [JSON.stringify([mark.tool, mark.model]), mark]));
  return [...byAuthor.values()]
    .map((attempts) => scoreOf(attempts, lasts))
    .sort((one, other) => other.sessions - one.sessions);
}

/** A session counts for whoever made its last attempt. */
function scoreOf(attempts: Mark[], lasts: Set<Mark | undefined>): Score {
  const { tool = "", model = null } = attempts[0] ?? {};
  const endings = attempts.filter((attempt) => lasts.has(attempt));
  const ended = (wanted: string): number => endings.filter(({ decision }) => decision === wanted).length;
  const claims = attempts.filter(({ objections }) => objections);
  const overruled = claims.filter(({ objections }) => objections?.length);
  const codes: Record<string, number> = {};
  for (const code of overruled.flatMap(({ objections = [] }) => objections)) codes[code] = (codes[code] ?? 0) + 1;
  const costs = attempts.flatMap(({ cost }) => cost ?? []);
  return {
    tool,
    model,
    sessions: endings.length,
    approved: ended("approve"),
    rejected: ended("reject"),
    escalated: ended("escalate"),
    approval_rate: ratio(ended("approve"), endings.length),
    claims: claims.length,
    overruled: overruled.length,
    overruled_rate: ratio(overruled.length, claims.length),
    overruled_by: codes,
    attempts: attempts.length,
    seconds: sum(attempts.map(({ seconds }) => seconds)),
    cost_usd: costs.length > 0 ? sum(costs) : null,
    costed_attempts: costs.length,
  };
}

function ratio(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

function sum(amounts: number[]): number {
  return Number(amounts.reduce((total, amount) => total + amount, 0).toFixed(6));
}
