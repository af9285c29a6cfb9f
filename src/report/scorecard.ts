// How each tool and model has fared. docs/watching.md defines every figure. Pure.
import type { Mark } from "../session/marks.ts";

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

interface Tally {
  tool: string;
  model: string | null;
  attempts: Mark[];
  /** The last attempt of each session that it ended. */
  endings: Mark[];
}

/** From the attempts of each finished session. The most used comes first. */
export function scorecardOf(sessions: readonly Mark[][]): Score[] {
  const tallies = new Map<string, Tally>();
  for (const attempts of sessions) {
    for (const attempt of attempts) {
      const { tool, model } = attempt;
      const key = JSON.stringify([tool, model]);
      const tally = tallies.get(key) ?? { tool, model, attempts: [], endings: [] };
      tallies.set(key, tally);
      tally.attempts.push(attempt);
      if (attempt === attempts.at(-1)) tally.endings.push(attempt);
    }
  }
  return [...tallies.values()].map(scoreOf).sort((one, other) => other.sessions - one.sessions);
}

function scoreOf({ tool, model, attempts, endings }: Tally): Score {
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
