import os from "node:os";
import path from "node:path";
import * as z from "zod";
import type { ToolFailure } from "../contracts/failure.ts";
import type { Usage } from "../contracts/usage.ts";
import { list, readText } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import type { Adapter, Call, News, ToolHome } from "./adapter.ts";

export const claudeCode: Adapter = {
  name: "claude-code",
  family: "anthropic",
  program: "claude",
  loginAdvice:
    "Run `claude auth login`, or set ANTHROPIC_API_KEY. If it logs in through a cloud's folder, such as ~/.aws, add that to `allow` under [sandbox].",
  login,
  markers:
    /^(CLAUDECODE|AI_AGENT|CLAUDE_(PID|EFFORT)|CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|(CHILD|MESSAGING|PERSONS|SESSION|STARTER)_\w+))$/,
  home,
  command,
  read,
  reportsCost: true,
  runningTotals: ["input_tokens", "cached_tokens", "output_tokens", "cost_usd"],
};

function configFolder(userHome: string, env: NodeJS.ProcessEnv): string {
  return path.resolve(env.CLAUDE_CONFIG_DIR || path.join(userHome, ".claude"));
}

const LOGIN = /^(ANTHROPIC_|CLAUDE_CODE_(OAUTH_(REFRESH_)?TOKEN$|CLIENT_KEY))/;
const AWS_LOGIN = /^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|\w+_FILE|CONTAINER_\w+)$/;
const settingsSchema = z.object({ env: z.record(z.string(), z.unknown()) });

/** A cloud's keys open much more than a model, so they count only where Claude Code is switched to that cloud. */
function login(env: NodeJS.ProcessEnv): string[] {
  const saved = readText(path.join(configFolder(env.HOME ?? os.homedir(), env), "settings.json"));
  const switches = { ...env, ...settingsSchema.safeParse(parseJson(saved ?? "")).data?.env };
  const uses = (cloud: string): boolean => /^(1|true|yes|on)$/i.test(String(switches[`CLAUDE_CODE_USE_${cloud}`]));
  const patterns = [LOGIN, /^CLAUDE_CODE_SKIP_\w+_AUTH$/];
  if (uses("BEDROCK")) patterns.push(env.AWS_BEARER_TOKEN_BEDROCK ? /^AWS_BEARER_TOKEN_BEDROCK$/ : AWS_LOGIN);
  if (uses("ANTHROPIC_AWS")) patterns.push(AWS_LOGIN);
  if (uses("VERTEX")) patterns.push(/^(GOOGLE_APPLICATION_CREDENTIALS|CLOUDSDK_CONFIG)$/);
  if (uses("FOUNDRY")) patterns.push(/^AZURE_(CLIENT_\w+|FEDERATED_TOKEN_FILE|CONFIG_DIR)$/);
  return Object.keys(env).filter((name) => patterns.some((pattern) => pattern.test(name)));
}

const SETTINGS_FOLDERS = ["agents", "commands", "hooks", "output-styles", "plugins", "rules", "skills"];

/** What settings commonly start or import, and an installation in this folder. */
const OTHER_SETTINGS = /^(?!CLAUDE\.md$).*\.(md|sh|py|[cm]?js|ts)$|^(settings\.local\.json|scripts|local)$/;

function home(userHome: string, env: NodeJS.ProcessEnv): ToolHome {
  const folder = configFolder(userHome, env);
  const inside = (name: string): string => path.join(folder, name);
  // It holds the user's MCP servers, and the key of a Console login.
  const account = path.join(env.CLAUDE_CONFIG_DIR ? folder : userHome, ".claude.json");
  const others = list(folder).filter((name) => OTHER_SETTINGS.test(name));
  return {
    state: [folder],
    settings: [
      { path: account, blank: "{}\n" },
      { path: inside("settings.json"), blank: "{}\n" },
      { path: inside("CLAUDE.md"), blank: "" },
      ...[...SETTINGS_FOLDERS, ...others].map((name) => ({ path: inside(name) })),
    ],
    credentials: [inside(".credentials.json"), account],
  };
}

/** Without its own sub-agents, worktrees, schedules and messages to other sessions, which would all escape the runner. */
const TOOLS = "Bash,Read,Edit,Write,NotebookEdit,Grep,Glob,WebFetch,WebSearch,Skill";

function command(call: Call): { args: string[]; env: Record<string, string> } {
  const limit = String(Math.ceil(call.timeoutSeconds * 1000));
  const env = {
    // A command is otherwise cut off after two minutes, and a nested `csa run` takes longer.
    BASH_DEFAULT_TIMEOUT_MS: limit,
    BASH_MAX_TIMEOUT_MS: limit,
    // With a command in the background, it reports its turn as over and then waits.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
    // Its memory is kept by path, so the next session in a pooled workspace would read it.
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  };
  // `env` in the user's settings beats the real environment, and only `--settings` beats that.
  const settings = { env: { ...env, PATH: call.env.PATH }, ...(call.confined && { sandbox: { enabled: false } }) };
  return {
    args: [
      // `stream-json` is refused without `--verbose`.
      ["--print", "--output-format", "stream-json", "--verbose"],
      call.model ? ["--model", call.model] : [],
      call.effort ? ["--effort", call.effort] : [],
      call.conversation ? ["--resume", call.conversation] : [],
      call.mcp ? [] : ["--strict-mcp-config"],
      ["--settings", JSON.stringify(settings), "--tools", TOOLS, "--add-dir", call.sessionDir],
      permissions(call),
    ].flat(),
    // Root may bypass permissions only on saying that there is a sandbox.
    env: call.confined ? { ...env, IS_SANDBOX: "1" } : env,
  };
}

function permissions({ confined, writes }: Call): string[] {
  // The list matters where a policy forbids the bypass, which then falls back to refusing whatever is not listed.
  if (confined) return ["--permission-mode", "bypassPermissions", "--allowedTools", TOOLS];
  if (writes) return ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"];
  // `plan` mode could not write the report. In a rule, `/` is the workspace.
  return ["--permission-mode", "acceptEdits", "--allowedTools", "Bash(csa *)", "--disallowedTools", "Edit(/**)"];
}

const modelUsageSchema = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cacheReadInputTokens: z.number().default(0),
  cacheCreationInputTokens: z.number().default(0),
});

const assistantSchema = z.object({
  type: z.literal("assistant"),
  parent_tool_use_id: z.null().optional(),
  /** Set on a message that Claude Code wrote itself, in place of the model's. */
  error: z.string().optional(),
  message: z.object({ model: z.string(), content: z.array(z.object({ text: z.string().optional() })) }),
});

const resultSchema = z.object({
  type: z.literal("result"),
  subtype: z.string(),
  is_error: z.boolean(),
  terminal_reason: z.string().nullish(),
  startup_failure_reason: z.string().nullish(),
  result: z.string().nullish(),
  errors: z.array(z.string()).catch([]),
  total_cost_usd: z.number().optional().catch(undefined),
  modelUsage: z.record(z.string(), modelUsageSchema).catch({}),
});

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("system"), subtype: z.literal("init"), session_id: z.string(), model: z.string() }),
  assistantSchema,
  resultSchema,
]);

function read(line: unknown): News {
  const event = eventSchema.safeParse(line).data;
  if (!event) return {};
  if (event.type === "system") return { conversation: event.session_id, model: event.model, finished: false };
  if (event.type === "assistant") return readMessage(event);
  return { ...readUsage(event), ...readFailure(event), finished: true };
}

const KINDS: [ToolFailure["kind"], RegExp][] = [
  ["login", /^(authentication_failed|oauth_org_not_allowed|cloud_credential_error|account_on_hold)$/],
  ["quota", /^(rate_limit|billing_error)$/],
  ["provider", /^(server_error|overloaded)$/],
];

function readMessage({ error, message }: z.infer<typeof assistantSchema>): News {
  // It falls back to other models, so the one in `init` may not be the one that worked.
  if (!error) return message.model === "<synthetic>" ? {} : { model: message.model, failure: null };
  const kind = KINDS.find(([, pattern]) => pattern.test(error))?.[0] ?? "other";
  return { failure: { kind, message: message.content[0]?.text ?? error } };
}

function readFailure(result: z.infer<typeof resultSchema>): News {
  // A failed request has the subtype `success` too.
  if (!result.is_error) return { failure: null };
  // Only the message before it names the class.
  if (result.terminal_reason === "api_error") return {};
  const message = result.errors.join(" ") || result.result || result.subtype;
  if (result.startup_failure_reason === "resume_target_not_found") return { failure: { kind: "forgotten", message } };
  return { failure: { kind: result.terminal_reason === "prompt_too_long" ? "context" : "other", message } };
}

/** From `modelUsage`, because `usage` leaves out side requests and starts again with each result. */
function readUsage({ modelUsage, total_cost_usd }: z.infer<typeof resultSchema>): News {
  const models = Object.values(modelUsage);
  if (models.length === 0) return {};
  const sum = (figure: keyof z.infer<typeof modelUsageSchema>): number =>
    models.reduce((total, model) => total + model[figure], 0);
  const usage: Usage = {
    input_tokens: sum("inputTokens") + sum("cacheReadInputTokens") + sum("cacheCreationInputTokens"),
    cached_tokens: sum("cacheReadInputTokens"),
    output_tokens: sum("outputTokens"),
    cost_usd: total_cost_usd,
  };
  return { usage };
}
