import * as z from "zod";
import type { Usage } from "../../contracts/usage.ts";

const amount = z.number().nonnegative();
const extra = amount.catch(0);

const tokensSchema = z.object({
  totalTokens: amount,
  inputTokens: amount,
  outputTokens: amount,
  thoughtTokens: extra,
  cachedReadTokens: extra,
  cachedWriteTokens: extra,
});

/** Agents report zero for a model whose price they do not know. */
const costSchema = z.object({ amount: z.number().positive(), currency: z.literal("USD") });

export function tokensIn(usage: unknown): Usage | undefined {
  const tokens = tokensSchema.safeParse(usage).data;
  if (!tokens) return undefined;
  const { totalTokens, inputTokens, outputTokens, thoughtTokens, cachedReadTokens, cachedWriteTokens } = tokens;
  const cache = cachedReadTokens + cachedWriteTokens;
  // Some agents count the cache as part of the input and some beside it. The total tells which.
  const beside = totalTokens >= inputTokens + outputTokens + cache;
  return {
    input_tokens: inputTokens + (beside ? cache : 0),
    cached_tokens: cachedReadTokens,
    output_tokens: outputTokens + thoughtTokens,
  };
}

export function costIn(cost: unknown): Usage | undefined {
  const dollars = costSchema.safeParse(cost).data?.amount;
  // Rounded as the record is, or a total that has not moved could seem to have fallen and started again.
  return dollars === undefined ? undefined : { cost_usd: Number(dollars.toFixed(6)) };
}
