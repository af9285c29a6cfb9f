import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import * as z from "zod";
import type { ToolFailure } from "../contracts/failure.ts";
import { UserError } from "../system/errors.ts";
import { readText } from "../system/files.ts";
import type { Rule } from "../system/sandbox/policy.ts";
import { parseToml } from "../system/toml.ts";
import {
  type Adapter,
  type Call,
  type Command,
  type Kinds,
  kindOf,
  MANAGER_SKILL,
  type News,
  type Place,
  settingsIn,
  type ToolHome,
} from "./adapter.ts";
import { agentsFolder, readOnlyIn, replacedIn, writableOnly } from "./history.ts";
import { codexSteps } from "./read-steps.ts";

export const codex: Adapter = {
  name: "codex",
  family: "openai",
  program: "codex",
  loginAdvice:
    "Run `codex login`, or set OPENAI_API_KEY, or the `env_key` variable of the provider in its config.toml.",
  login,
  markers: /^CODEX_((THREAD|SESSION|TOOL_CALL)_ID|VERSION|CI|SANDBOX(_\w+)?|(MANAGED|APPLY_PATCH)_\w+)$/,
  home,
  guardHistory,
  command,
  reader: () => read,
  steps: codexSteps,
  readSilentExit,
  reportsCost: false,
  runningTotals: ["input_tokens", "cached_tokens", "output_tokens"],
};

export function codexHome(env: NodeJS.ProcessEnv, userHome = env.HOME ?? os.homedir()): string {
  return path.resolve(env.CODEX_HOME || path.join(userHome, ".codex"));
}

const providerSchema = z.object({
  env_key: z.string().optional(),
  env_http_headers: z.record(z.string(), z.string()).default({}),
  requires_openai_auth: z.boolean().default(false),
});

const configSchema = z.object({
  model_provider: z.string().default("openai"),
  model_providers: z.record(z.string(), providerSchema).default({}),
  cli_auth_credentials_store: z.string().default("file"),
  forced_login_method: z.string().optional(),
  sandbox_mode: z.string().optional(),
  shell_environment_policy: z.object({ set: z.record(z.string(), z.string()).default({}) }).prefault({}),
  mcp_servers: z.record(z.string(), z.unknown()).default({}),
});
type CodexConfig = z.infer<typeof configSchema>;

/** Undefined if the user's config.toml cannot be understood. */
function readConfig(env: NodeJS.ProcessEnv): CodexConfig | undefined {
  const parsed = parseToml(readText(path.join(codexHome(env), "config.toml")) ?? "");
  return parsed.ok ? configSchema.safeParse(parsed.value).data : undefined;
}

const OWN_KEYS = ["CODEX_API_KEY", "CODEX_ACCESS_TOKEN"];

function login(env: NodeJS.ProcessEnv): string[] {
  const config = readConfig(env);
  if (!config) return OWN_KEYS;
  const provider = config.model_providers[config.model_provider];
  const aws = env.AWS_BEARER_TOKEN_BEDROCK
    ? ["AWS_BEARER_TOKEN_BEDROCK"]
    : ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
  return [
    ...OWN_KEYS,
    ...(needsOpenAiKey(config, env) ? ["OPENAI_API_KEY"] : []),
    ...(provider?.env_key ? [provider.env_key] : []),
    ...Object.values(provider?.env_http_headers ?? {}),
    ...(config.model_provider.startsWith("amazon-bedrock") ? aws : []),
  ];
}

/** Codex ignores OPENAI_API_KEY. It reads CODEX_API_KEY, but before a stored login, so that is set only if there is none. */
function needsOpenAiKey(config: CodexConfig, env: NodeJS.ProcessEnv): boolean {
  const { model_provider: provider, cli_auth_credentials_store: store } = config;
  const stored = store === "keyring" || store === "auto" || fs.existsSync(path.join(codexHome(env), "auth.json"));
  if (stored || config.forced_login_method === "chatgpt" || OWN_KEYS.some((name) => env[name])) return false;
  return provider === "openai" || config.model_providers[provider]?.requires_openai_auth === true;
}

/** As with a model on the user's own machine. */
export function needsNoLogin(env: NodeJS.ProcessEnv): boolean {
  const config = readConfig(env);
  if (!config || config.model_provider === "openai") return false;
  const provider = config.model_providers[config.model_provider];
  return !provider?.env_key && !provider?.requires_openai_auth;
}

const SETTINGS = {
  files: { "config.toml": "", "AGENTS.md": "", "AGENTS.override.md": "", ".env": "", "hooks.json": "{}\n" },
  folders: ["agents", "memories", "memories_v2", "plugins", "prompts", "rules", "skills"],
  // Profiles, what settings commonly start or import, and an installation in this folder.
  others: /\.(toml|md|sh|py|[cm]?js|ts)$|^(automations|hooks|memories_\w+|packages)$/,
};

function home(userHome: string, env: NodeJS.ProcessEnv): ToolHome {
  const folder = codexHome(env, userHome);
  return {
    state: [folder],
    settings: settingsIn(folder, SETTINGS),
    credentials: ["auth.json", ".credentials.json", ".env"].map((name) => path.join(folder, name)),
    skills: path.join(folder, "skills"),
  };
}

const DATABASES = "databases";

function guardHistory({ env }: Place): Rule[] {
  const folder = codexHome(env);
  return [
    ...replacedIn(folder, ["sessions", "shell_snapshots"]),
    ...writableOnly(agentsFolder(folder), [DATABASES]),
    ...readOnlyIn(folder, /\.sqlite(-wal|-shm)?$|^(archived_sessions|worktrees|(history|session_index)\.jsonl)$/),
  ];
}

function command(call: Call): Command {
  const config = readConfig(call.env);
  if (!config) {
    throw new UserError(
      `${path.join(codexHome(call.env), "config.toml")} cannot be read, so Codex's login and MCP servers are unknown.`,
      "Correct it, using TOML 1.0 only.",
    );
  }
  const key = call.env.OPENAI_API_KEY;
  const databases = path.join(agentsFolder(codexHome(call.env)), DATABASES);
  return {
    args: [
      // Without `--cd`, a resumed conversation runs in the folder where it began.
      ["exec", "--json", "--cd", call.workspace],
      call.model ? ["--model", call.model] : [],
      call.effort ? set("model_reasoning_effort", call.effort) : [],
      set("approval_policy", "never"),
      // Its own sub-agents would escape the runner's limits on depth and jobs.
      set("agents.enabled", false),
      // It would otherwise retry an unreachable provider until the attempt's time is up.
      ["--disable", "unbounded_connection_retries"],
      // It would spend requests on memories of earlier tasks, and pass them on to later ones.
      ["--disable", "memories"],
      // The user's config.toml would beat the variable, which is all that a Codex behind ACP gets.
      call.confined ? set("sqlite_home", databases) : [],
      // It unpacks these into `skills`, which is read-only.
      call.confined ? set("skills.bundled.enabled", false) : [],
      call.confined ? [] : set("skills.config", [{ name: MANAGER_SKILL, enabled: false }]),
      shell(call, config),
      permissions(call, config),
      call.mcp ? [] : withoutMcp(config),
      // Flags go before `resume`.
      call.conversation ? ["resume", call.conversation] : [],
      "-",
    ].flat(),
    env: {
      ...(key && needsOpenAiKey(config, call.env) && { CODEX_API_KEY: key }),
      ...(call.confined && { CODEX_SQLITE_HOME: databases }),
    },
  };
}

function shell(call: Call, config: CodexConfig): string[] {
  // Setting PATH costs Codex its own `apply_patch` program, so it is done only to overrule the user's.
  const setsPath = "PATH" in config.shell_environment_policy.set;
  return [
    // A login shell resets PATH, and loses the `git` and `csa` shims.
    ...set("allow_login_shell", false),
    // The runner has dropped the secrets already, and the user's filters could drop CSA_* too.
    ...set("shell_environment_policy", {
      inherit: "all",
      ignore_default_excludes: true,
      include_only: [],
      exclude: OWN_KEYS,
      set: setsPath ? { PATH: call.env.PATH ?? "" } : {},
    }),
    // Each poll of a long command is a request to the model, and by default lasts five minutes at most.
    ...set("background_terminal_max_timeout", Math.ceil(call.timeoutSeconds * 1000)),
  ];
}

function permissions(call: Call, config: CodexConfig): string[] {
  // Its sandbox needs the same namespaces as ours. Where there are none, the user has had to turn it off.
  if (call.confined || config.sandbox_mode === "danger-full-access") return ["--sandbox", "danger-full-access"];
  // `.git` stays read-only in a writable folder unless it is named.
  const work = call.writes ? [call.workspace, path.join(call.workspace, ".git")] : [];
  const writable = [":tmpdir", "/tmp", call.sessionDir, ...work, ...(call.writable ?? [])].map((folder) => [
    folder,
    "write",
  ]);
  // A profile, because `--sandbox read-only` could not write the report.
  return [
    ...set("default_permissions", "csa"),
    ...set("permissions.csa", {
      // The workspace is named even for reading, since it may lie in the temp directory.
      filesystem: { ":root": "read", [call.workspace]: "read", ...Object.fromEntries(writable) },
      // Without a network, Node cannot talk to its own child processes, which breaks `csa`, hooks and tests.
      network: { enabled: true },
    }),
  ];
}

/** Overrides are merged into the user's table, so an empty one removes nothing. Plugins and apps bring more servers. */
function withoutMcp(config: CodexConfig): string[] {
  const servers = Object.keys(config.mcp_servers).map((name) => [name, { enabled: false }]);
  return [...set("mcp_servers", Object.fromEntries(servers)), "--disable", "plugins", "--disable", "apps"];
}

/** Names that may hold a dot belong in the value: Codex splits the key at every dot, quoted or not. */
function set(key: string, value: unknown): string[] {
  return ["--config", `${key}=${inlineToml(value)}`];
}

export function inlineToml(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  const pairs = Object.entries(value).map(([name, inner]) => `${JSON.stringify(name)}=${inlineToml(inner)}`);
  return `{${pairs.join(",")}}`;
}

const usageSchema = z.object({
  input_tokens: z.number(),
  cached_input_tokens: z.number().optional(),
  output_tokens: z.number(),
});

/** Events and items of the type `error` are left out: they also occur in runs that succeed. */
const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.literal("turn.started") }),
  z.object({ type: z.literal("turn.completed"), usage: usageSchema.optional().catch(undefined) }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

/** `turn.failed` has only a message. Codex writes its start, and the rest may quote the provider. */
const KINDS: Kinds = [
  ["login", /^(unexpected status 40[13]|Missing environment variable|Your access token could not be refreshed)/],
  ["quota", /^(unexpected status|exceeded retry limit, last status:) (402|429)/],
  ["quota", /^(You.ve hit your usage limit|You hit your spend cap|Your workspace is out of credits)/],
  ["quota", /^(Quota exceeded|rate limit exceeded|To use Codex with your ChatGPT plan)/],
  ["provider", /^(unexpected status|exceeded retry limit, last status:) 5\d\d/],
  ["provider", /^(We.re currently experiencing high demand|Selected model is at capacity)/],
  ["provider", /^(Connection failed|stream disconnected|request timed out)/],
  ["context", /^Codex ran out of room/],
];

function read(line: unknown): News {
  const event = eventSchema.safeParse(line).data;
  if (!event) return {};
  if (event.type === "thread.started") return { conversation: event.thread_id };
  if (event.type === "turn.started") return { finished: false };
  if (event.type === "turn.failed") {
    const { message } = event.error;
    return { failure: { kind: kindOf(KINDS, message), message }, finished: true };
  }
  if (!event.usage) return { failure: null, finished: true };
  const { input_tokens, cached_input_tokens: cached_tokens, output_tokens } = event.usage;
  return { usage: { input_tokens, cached_tokens, output_tokens }, failure: null, finished: true };
}

function readSilentExit(stderr: string): ToolFailure | undefined {
  const message = /^Error: .*(no rollout found for thread id \S+)/m.exec(stderr)?.[1];
  return message === undefined ? undefined : { kind: "forgotten", message };
}
