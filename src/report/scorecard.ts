// How each tool and model has fared. docs/watching.md defines every figure. Pure.
import { type Attempt, objections, wasTested } from "./attempts.ts";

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
  attempts: Attempt[];
  /** The last attempt of each session that it ended. */
  endings: Attempt[];
}

/** From the attempts of each finished session. The most used comes first. */
export function scorecardOf(sessions: readonly Attempt[][]): Score[] {
  const tallies = new Map<string, Tally>();
  for (const attempts of sessions) {
    for (const attempt of attempts) {
      const { tool } = attempt;
      // A tool that fails early never gets to name its model.
      const model = attempt.model ?? attempts.find((other) => other.tool === tool && other.model)?.model ?? null;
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
  const ended = (decision: string): number => endings.filter(({ ruling }) => ruling?.decision === decision).length;
  const claims = attempts.filter(wasTested);
  const overruled = claims.map(objections).filter((reasons) => reasons.length > 0);
  const codes: Record<string, number> = {};
  for (const reasons of overruled) {
    for (const code of new Set(reasons.map((reason) => reason.code))) codes[code] = (codes[code] ?? 0) + 1;
  }
  const costs = attempts.flatMap(({ usage }) => usage.cost_usd ?? []);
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
    seconds: sum(attempts.map(secondsOf)),
    cost_usd: costs.length > 0 ? sum(costs) : null,
    costed_attempts: costs.length,
  };
}

/** The record of a supervisor that died does not say when. */
function secondsOf({ startedAt, endedAt = startedAt }: Attempt): number {
  return (Date.parse(endedAt) - Date.parse(startedAt)) / 1000;
}

function ratio(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

function sum(amounts: number[]): number {
  return Number(amounts.reduce((total, amount) => total + amount, 0).toFixed(6));
}
