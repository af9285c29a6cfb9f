// What the user's own OpenCode settings say, and where its files lie.
import os from "node:os";
import path from "node:path";
import * as z from "zod";
import { digest } from "../system/digest.ts";
import { list, readText } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import type { Rule } from "../system/sandbox/policy.ts";
import type { Place, ToolHome } from "./adapter.ts";
import { agentsFolder, readOnlyIn, writableOnly } from "./history.ts";
import { parseSettings } from "./jsonc.ts";

const table = z.record(z.string(), z.unknown());

const configSchema = z.looseObject({
  model: z.string().optional().catch(undefined),
  instructions: z.array(z.string()).default([]),
  provider: z.record(z.string(), z.looseObject({ env: z.array(z.string()).default([]) })).default({}),
  mcp: z.looseObject({ servers: table.optional() }).default({}),
});
export type OpenCodeConfig = z.infer<typeof configSchema>;

/** Undefined if it cannot be understood. */
export function parseConfig(text: string | undefined): OpenCodeConfig | undefined {
  return configSchema.safeParse(parseSettings(text)).data;
}

/** Each overrides those before it. One that cannot be understood is undefined. */
export function userConfigs(env: NodeJS.ProcessEnv): (OpenCodeConfig | undefined)[] {
  const { config, others } = folders(env);
  const inside = (folder: string): string[] =>
    ["opencode.json", "opencode.jsonc"].map((name) => path.join(folder, name));
  const files = [path.join(config, "config.json"), ...inside(config), env.OPENCODE_CONFIG, ...others.flatMap(inside)];
  return [...files.map((file) => file && readText(file)), env.OPENCODE_CONFIG_CONTENT].map(parseConfig);
}

export function configFolder(env: NodeJS.ProcessEnv): string {
  return folders(env).config;
}

function folders(
  env: NodeJS.ProcessEnv,
  userHome = env.HOME ?? os.homedir(),
): { config: string; others: string[]; data: string; state: string } {
  const xdg = (variable: string, usual: string): string =>
    path.resolve(env[variable] || path.join(userHome, usual), "opencode");
  return {
    config: xdg("XDG_CONFIG_HOME", ".config"),
    others: [path.join(userHome, ".opencode"), ...(env.OPENCODE_CONFIG_DIR ? [env.OPENCODE_CONFIG_DIR] : [])],
    data: xdg("XDG_DATA_HOME", ".local/share"),
    state: xdg("XDG_STATE_HOME", ".local/state"),
  };
}

/** It does not start unless each folder of settings has this file, or can be given it. */
const GITIGNORE = "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore\n";

export function home(userHome: string, env: NodeJS.ProcessEnv): ToolHome {
  const { config, others, data, state } = folders(env, userHome);
  const settings = [config, ...others.filter((folder) => list(folder).length > 0)];
  return {
    state: [data, state],
    settings: settings.flatMap((folder) => [
      { path: path.resolve(folder) },
      { path: path.resolve(folder, ".gitignore"), blank: GITIGNORE },
    ]),
    credentials: ["auth.json", "mcp-auth.json"].map((name) => path.join(data, name)),
    skills: path.join(config, "skills"),
  };
}

export function guardHistory(place: Place): Rule[] {
  const { data, state } = folders(place.env);
  const others = [
    ...readOnlyIn(data, /^(plans|snapshot|storage|worktree)$/),
    ...readOnlyIn(state, /^prompt-\w+\.jsonl$/),
  ];
  if (!ownDatabase(place)) return others;
  const own = writableOnly(agentsFolder(data), [digest(place.workspace)]);
  return [...others, ...own, ...readOnlyIn(data, /\.db(-wal|-shm)?$/)];
}

/**
 * One database holds all conversations, so each workspace gets its own; agents that created one together would find it
 * locked. The user's also holds the login to OpenCode's console, so it is kept if the provider is known from nowhere else.
 */
export function ownDatabase({ env, model, workspace }: Place): string | undefined {
  const known = hasStoredLogin(env, model) || login(env, model).length > 0 || definitions(env, model).length > 0;
  return known ? path.join(agentsFolder(folders(env).data), digest(workspace), "opencode.db") : undefined;
}

export function hasStoredLogin(env: NodeJS.ProcessEnv, model: string | undefined): boolean {
  return providerOf(model) in Object(parseJson(readText(path.join(folders(env).data, "auth.json")) ?? ""));
}

/** What the user's settings say of the model's provider. */
export function definitions(env: NodeJS.ProcessEnv, model: string | undefined): OpenCodeConfig["provider"][string][] {
  return userConfigs(env).flatMap((config) => config?.provider[providerOf(model)] ?? []);
}

export function providerOf(model: string | undefined): string {
  return model?.split("/")[0] ?? "";
}

/** Most providers' key is NAME_API_KEY. GitHub's and GitLab's tokens are left out, as they can also push. */
const OTHER_KEYS: Record<string, string[]> = {
  alibaba: ["DASHSCOPE_API_KEY"],
  "amazon-bedrock": ["AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"],
  google: ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"],
  "google-vertex": ["GOOGLE_APPLICATION_CREDENTIALS"],
  "google-vertex-anthropic": ["GOOGLE_APPLICATION_CREDENTIALS"],
  huggingface: ["HF_TOKEN"],
  "opencode-go": ["OPENCODE_API_KEY"],
  vercel: ["AI_GATEWAY_API_KEY"],
  zai: ["ZHIPU_API_KEY"],
};

/** Only the chosen model's provider counts. */
export function login(env: NodeJS.ProcessEnv, model?: string): string[] {
  const provider = providerOf(model);
  const usual = [provider, provider.replace(/-?ai$/, "")].map(
    (name) => `${name.toUpperCase().replace(/\W/g, "_")}_API_KEY`,
  );
  const configured = definitions(env, model).flatMap((settings) => [
    ...settings.env,
    ...(JSON.stringify(settings).match(/(?<=\{env:)\w+/g) ?? []),
  ]);
  const names = ["OPENCODE_AUTH_CONTENT", ...usual, ...(OTHER_KEYS[provider] ?? []), ...configured];
  return [...new Set(names)].filter((name) => name in env);
}
