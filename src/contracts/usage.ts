import type { Price } from "./config.ts";

/** What agents consumed. A figure that no tool reported is absent, never guessed. */
export interface Usage {
  /** All input, cached or not. */
  input_tokens?: number;
  /** The part of the input that was read from a cache. */
  cached_tokens?: number;
  output_tokens?: number;
  cost_usd?: number;
}

const FIGURES = ["input_tokens", "cached_tokens", "output_tokens", "cost_usd"] as const;

export function addUsage(total: Usage, more: Usage): Usage {
  const sum = { ...total };
  for (const figure of FIGURES) {
    if (more[figure] !== undefined) sum[figure] = Number(((total[figure] ?? 0) + more[figure]).toFixed(6));
  }
  return sum;
}

/** One attempt's share, where a tool reports some figures as running totals of the conversation. */
export function usageSince(earlier: Usage, reported: Usage, runningTotals: readonly (keyof Usage)[]): Usage {
  const share = { ...reported };
  for (const figure of runningTotals) {
    const [before, now] = [earlier[figure] ?? 0, reported[figure]];
    // A total that fell was not carried over, so all of it is new.
    if (now !== undefined && now >= before) share[figure] = now - before;
  }
  return share;
}

/** What a session has used since it had used `earlier`. Undefined if no tool has reported a figure. */
export function usageAdded(earlier: Usage, now: Usage): Usage | undefined {
  return Object.keys(now).length > 0 ? usageSince(earlier, now, FIGURES) : undefined;
}

/** With the cost that the user's price gives, where the tool reported tokens and no cost. */
export function priced(usage: Usage, price: Price | undefined): Usage {
  const { input_tokens: input, cached_tokens: cached = 0, output_tokens: output = 0 } = usage;
  if (!price || usage.cost_usd !== undefined || input === undefined) return usage;
  const perMillion = (input - cached) * price.input + cached * (price.cached ?? price.input) + output * price.output;
  return { ...usage, cost_usd: perMillion / 1e6 };
}
