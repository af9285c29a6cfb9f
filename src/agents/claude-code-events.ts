import * as z from "zod";
import type { ToolFailure } from "../contracts/failure.ts";
import { addUsage, type Usage, usageSince } from "../contracts/usage.ts";
import { type Call, type Kinds, kindOf, kindOfStatus, type News } from "./adapter.ts";

const modelUsageSchema = z
  .object({
    inputTokens: z.number(),
    outputTokens: z.number(),
    cacheReadInputTokens: z.number().default(0),
    cacheCreationInputTokens: z.number().default(0),
    costUSD: z.number().optional(),
  })
  .transform(
    (model): Usage => ({
      input_tokens: model.inputTokens + model.cacheReadInputTokens + model.cacheCreationInputTokens,
      cached_tokens: model.cacheReadInputTokens,
      output_tokens: model.outputTokens,
      cost_usd: model.costUSD,
    }),
  );

const requestUsageSchema = z
  .object({
    input_tokens: z.number(),
    output_tokens: z.number(),
    cache_read_input_tokens: z.number().catch(0),
    cache_creation_input_tokens: z.number().catch(0),
  })
  .transform(
    (request): Usage => ({
      input_tokens: request.input_tokens + request.cache_read_input_tokens + request.cache_creation_input_tokens,
      cached_tokens: request.cache_read_input_tokens,
      output_tokens: request.output_tokens,
    }),
  );

const assistantSchema = z.object({
  type: z.literal("assistant"),
  parent_tool_use_id: z.null().optional(),
  /** Set on a message that Claude Code wrote itself, in place of the model's. */
  error: z.string().optional(),
  message: z
    .object({
      id: z.string().optional(),
      model: z.string().optional(),
      content: z.array(z.object({ text: z.string().optional() })).catch([]),
      /** As of the start of the reply, so most of its output is missing. */
      usage: requestUsageSchema.optional().catch(undefined),
    })
    .prefault({ content: [] }),
});

const resultSchema = z.object({
  type: z.literal("result"),
  subtype: z.string().catch(""),
  is_error: z.boolean(),
  api_error_status: z.number().nullish().catch(undefined),
  terminal_reason: z.string().nullish(),
  startup_failure_reason: z.string().nullish(),
  result: z.string().nullish(),
  errors: z.array(z.string()).catch([]),
  /** `usage` leaves out side requests, and `modelUsage` holds earlier runs, but for those that were killed. */
  model_usage_since_last_result: z.record(z.string(), modelUsageSchema).catch({}),
  usage: requestUsageSchema.optional().catch(undefined),
  permission_denials: z.array(z.object({ tool_name: z.string() })).catch([]),
  /** Of the whole conversation. */
  total_cost_usd: z.number().optional().catch(undefined),
});

const eventSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("system"),
    subtype: z.literal("init"),
    session_id: z.string(),
    model: z.string().optional(),
  }),
  assistantSchema,
  resultSchema,
]);

/** Each request counts as it is answered, until a result gives the exact figures in their place. */
export function reader({ used = {} }: Call): (line: unknown) => News {
  let settled: Usage = {};
  let failure: ToolFailure | null | undefined;
  // By id, since a reply comes as one event for each of its blocks.
  const requests = new Map<string | undefined, Usage>();
  return (line) => {
    const event = eventSchema.safeParse(line).data;
    if (!event) return {};
    if (event.type === "system") return { conversation: event.session_id, model: event.model, finished: false };
    if (event.type === "assistant") {
      const news = readMessage(event);
      if (news.failure !== undefined) failure = news.failure;
      if (news.failure !== null || !event.message.usage) return news;
      requests.set(event.message.id, event.message.usage);
      return { ...news, usage: [...requests.values()].reduce(addUsage, settled) };
    }
    // A failed request has the subtype `success` too.
    const news: News = { failure: event.is_error ? readFailure(event, failure) : null, finished: true };
    if (event.permission_denials.length > 0) news.denied = event.permission_denials.map(({ tool_name }) => tool_name);
    const usage = settle(settled, event, used);
    if (!usage) return news;
    settled = usage;
    requests.clear();
    return { ...news, usage };
  };
}

/** The run's usage with this result's added, if it has any. `used` is the conversation's before the run. */
function settle(settled: Usage, result: z.infer<typeof resultSchema>, used: Usage): Usage | undefined {
  const models = Object.values(result.model_usage_since_last_result);
  if (models.length > 0) return models.reduce(addUsage, settled);
  // Not every release has that field.
  const { usage = {}, total_cost_usd: cost_usd } = result;
  if (!usage.input_tokens && !cost_usd) return undefined;
  return { ...addUsage(settled, usage), ...usageSince(used, { cost_usd }, ["cost_usd"]) };
}

const KINDS: Kinds = [
  ["login", /^(authentication_failed|oauth_org_not_allowed|cloud_credential_error|account_on_hold)$/],
  ["quota", /^(rate_limit|billing_error)$/],
  ["provider", /^(server_error|overloaded)$/],
  ["context", /^prompt_too_long$/],
  ["budget", /^(budget_exhausted|error_max_budget_usd)$/],
  ["forgotten", /^resume_target_not_found$/],
];

function readMessage({ error, message }: z.infer<typeof assistantSchema>): News {
  // It falls back to other models, so the one in `init` may not be the one that worked.
  if (!error) return message.model === "<synthetic>" ? {} : { model: message.model, failure: null };
  return { failure: { kind: kindOf(KINDS, error), message: message.content[0]?.text ?? error } };
}

/** `told` is what the message before the result said, which names the class of a failed request best. */
function readFailure(result: z.infer<typeof resultSchema>, told: ToolFailure | null | undefined): ToolFailure {
  const stated = kindOf(KINDS, result.startup_failure_reason ?? result.terminal_reason ?? "");
  const kinds = [stated, kindOf(KINDS, result.subtype), told?.kind, kindOfStatus(result.api_error_status ?? 0)];
  return {
    kind: kinds.find((kind) => kind && kind !== "other") ?? "other",
    message: result.errors.join(" ") || result.result || told?.message || result.subtype,
  };
}
