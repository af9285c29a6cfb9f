import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import type { ToolFailure } from "../contracts/failure.ts";
import { addUsage, type Usage } from "../contracts/usage.ts";
import { digest } from "../system/digest.ts";
import { UserError } from "../system/errors.ts";
import { type Adapter, type Call, type Command, kindOfStatus, MANAGER_SKILL, type News } from "./adapter.ts";
import { guardHistory, home, login, ownDatabase, parseConfig, providerOf, userConfigs } from "./opencode-config.ts";
import { opencodeSteps } from "./read-steps.ts";

export const opencode: Adapter = {
  name: "opencode",
  family: "opencode",
  models: { chosen: (env) => userConfigs(env).findLast((config) => config?.model)?.model, familyOf },
  program: "opencode",
  loginAdvice: "Run `opencode auth login`, or set the provider's key. `opencode models` lists what it can use.",
  login,
  markers: /^(OPENCODE(_PID)?|AGENT)$/,
  home,
  guardHistory,
  command,
  reader,
  steps: opencodeSteps,
  readSilentExit,
  reportsCost: true,
  runningTotals: [],
};

const FAMILIES = {
  anthropic: /claude|\b(opus|sonnet|haiku)\b|^anthropic\//i,
  google: /gemini|gemma/i,
  alibaba: /qwen/i,
  deepseek: /deepseek/i,
  meta: /\/.*\bllama/i,
  minimax: /minimax/i,
  mistral: /(mi|dev|code|magi)stral/i,
  moonshot: /kimi/i,
  xai: /grok/i,
  zhipu: /\bglm/i,
  // Last, since other makers' models are often served under this provider's name.
  openai: /gpt|codex|\/o\d\b|^openai\//i,
};

/** By the model's name, since one provider serves the models of many makers. */
function familyOf(model: string): string | undefined {
  return Object.entries(FAMILIES).find(([, pattern]) => pattern.test(model))?.[0];
}

/**
 * Ends a conversation's id. Resumed from another folder, OpenCode would run its commands in the first one, which may by
 * now be another session's. There the id keeps this mark, so that the conversation is not found.
 */
function placeMark(workspace: string): string {
  return `-in-${digest(workspace).slice(0, 12)}`;
}

function command(call: Call): Command {
  const database = call.confined && ownDatabase(call);
  return {
    args: [
      // Without a title, it asks another model for one.
      ["run", "--format", "json", "--dir", call.workspace, "--title", "csa", "--model", call.model ?? ""],
      // Without `--auto`, the first question about a permission ends the run.
      ["--agent", "csa", "--auto"],
      // Its retries, and the cause of an unexpected error, show nowhere else.
      ["--print-logs", "--log-level", "ERROR"],
      call.effort ? ["--variant", call.effort] : [],
      call.conversation ? ["--session", call.conversation.replace(placeMark(call.workspace), "")] : [],
    ].flat(),
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify(settings(call)),
      // It rewrites a project's settings on reading them, and they could send the code to another server.
      OPENCODE_DISABLE_PROJECT_CONFIG: "1",
      ...(database && { OPENCODE_DB: database }),
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      // A command is otherwise cut off after two minutes, and a nested `csa run` takes longer.
      OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS: String(Math.ceil(call.timeoutSeconds * 1000)),
    },
  };
}

function settings(call: Call): Record<string, unknown> {
  const servers = userConfigs(call.env).flatMap((config) => {
    if (!config) {
      throw new UserError(
        "OpenCode's settings cannot be read, so its login and MCP servers are unknown.",
        "Correct them; `opencode debug config` names the fault.",
      );
    }
    const { servers: nested, ...named } = config.mcp;
    return Object.keys({ ...named, ...nested }).filter((name) => name !== "timeout");
  });
  const own = parseConfig(call.env.OPENCODE_CONFIG_CONTENT);
  // These are turned off along with the project's settings.
  const projects = ["AGENTS.md", "CLAUDE.md"].map((name) => path.join(call.workspace, name)).filter(fs.existsSync);
  return {
    ...own,
    // No side request may go to another provider, such as its own free one.
    enabled_providers: [providerOf(call.model)],
    instructions: [...(own?.instructions ?? []), ...projects.slice(0, 1)],
    snapshot: false,
    // An agent's rules come after the user's general ones, and the last rule that matches wins.
    agent: { csa: { mode: "primary", permission: permissions(call) } },
    ...(!call.mcp && { mcp: Object.fromEntries(servers.map((name) => [name, { enabled: false }])) }),
  };
}

function permissions({ confined, writes, workspace, sessionDir }: Call): Record<string, unknown> {
  // Its own sub-agents would escape the runner's limits on depth and jobs.
  if (confined) return { task: "deny" };
  const external_directory = { "*": "deny", [`${sessionDir}/*`]: "allow" };
  const denied = { task: "deny", webfetch: "deny", skill: { [MANAGER_SKILL]: "deny" } };
  if (writes) return { ...denied, external_directory };
  return {
    ...denied,
    // Its `plan` agent could not write the report, and has a shell that writes anything else.
    bash: { "*": "deny", "csa *": "allow", "*>*": "deny" },
    edit: { "*": "deny", [`${path.relative(workspace, sessionDir)}/*`]: "allow" },
  };
}

const stepSchema = z.object({
  reason: z.string(),
  cost: z.number(),
  tokens: z.object({
    input: z.number(),
    output: z.number(),
    reasoning: z.number(),
    cache: z.object({ read: z.number(), write: z.number() }),
  }),
});

const errorSchema = z.object({
  name: z.string(),
  data: z.object({ message: z.string().optional(), statusCode: z.number().optional() }).default({}),
});

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("step_start"), sessionID: z.string() }),
  z.object({ type: z.literal("step_finish"), part: stepSchema }),
  z.object({ type: z.literal("error"), error: errorSchema }),
]);

/** After a reply that breaks off, it asks again at once and for ever. */
const MAX_BROKEN_REPLIES = 5;

const UNPRICED: ToolFailure = {
  kind: "other",
  message: "A budget cannot be kept to, as it knows no price for this model. Set `price` under [tools.opencode].",
};

function reader({ model, workspace, budget, priced }: Call): (line: unknown) => News {
  let usage: Usage = {};
  let started = false;
  let broken = 0;
  return (line) => {
    const event = eventSchema.safeParse(line).data;
    if (!event) return {};
    if (event.type === "error") return { failure: readError(event.error, started, model), finished: true };
    started = true;
    if (event.type === "step_start")
      return { conversation: event.sessionID + placeMark(workspace), model, finished: false };
    usage = addUsage(usage, usageOf(event.part));
    broken = event.part.reason === "unknown" ? broken + 1 : 0;
    const stop = (failure: ToolFailure): News => ({ usage, failure, stuck: true });
    if (broken >= MAX_BROKEN_REPLIES)
      return stop({ kind: "provider", message: `${broken} replies in a row broke off.` });
    if (budget !== undefined && !priced && usage.input_tokens && !usage.cost_usd) return stop(UNPRICED);
    return { usage, failure: null, finished: event.part.reason === "stop" };
  };
}

function usageOf({ tokens, cost }: z.infer<typeof stepSchema>): Usage {
  return {
    input_tokens: tokens.input + tokens.cache.read + tokens.cache.write,
    cached_tokens: tokens.cache.read,
    output_tokens: tokens.output + tokens.reasoning,
    // A model whose price it does not know is said to cost nothing.
    cost_usd: cost || undefined,
  };
}

function readError({ name, data }: z.infer<typeof errorSchema>, started: boolean, model?: string): ToolFailure {
  const { message = name, statusCode } = data;
  if (name === "APIError") return { kind: statusCode === undefined ? "provider" : kindOfStatus(statusCode), message };
  if (name === "ProviderAuthError") return { kind: "login", message };
  if (name === "ContextOverflowError") return { kind: "context", message };
  if (name !== "UnknownError" || started) return { kind: "other", message };
  // A provider that is not logged in has no models, and the event does not tell that from a misspelt one.
  return { kind: "login", message: `It may not be logged in for ${model}, or have no such model. ${message}` };
}

function readSilentExit(stderr: string): ToolFailure | undefined {
  return /Error: .*Session not found/.test(stderr) ? { kind: "forgotten", message: "Session not found" } : undefined;
}
