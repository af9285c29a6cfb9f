import path from "node:path";
import * as z from "zod";
import type { ToolFailure } from "../contracts/failure.ts";
import { digest } from "../system/digest.ts";
import { list, readText, realPath, writeWhole } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import type { Rule } from "../system/sandbox/policy.ts";
import {
  type Adapter,
  type Kinds,
  kindOf,
  kindOfStatus,
  type News,
  type Place,
  settingsIn,
  type ToolHome,
} from "./adapter.ts";
import { command, geminiHome } from "./gemini-command.ts";
import { writableOnly } from "./history.ts";
import { parseSettings } from "./jsonc.ts";
import { geminiSteps } from "./read-steps.ts";

export const gemini: Adapter = {
  name: "gemini",
  family: "google",
  program: "gemini",
  loginAdvice:
    "Run `gemini` and sign in, or set GEMINI_API_KEY. If it logs in through gcloud, add ~/.config/gcloud to `allow` under [sandbox].",
  login,
  markers: /^GEMINI_CLI(_(IN_SHELL|NESTED_SESSION|TRUST_WORKSPACE|IDE_\w+))?$/,
  home,
  guardHistory,
  command,
  reader: () => read,
  steps: geminiSteps,
  readSilentExit,
  kindOfExit,
  reportsCost: false,
  runningTotals: [],
};

const settingsSchema = z.object({ security: z.object({ auth: z.object({ selectedType: z.string() }) }) });

export function loginMethod(env: NodeJS.ProcessEnv): string | undefined {
  const settings = parseSettings(readText(path.join(geminiHome(env), "settings.json")));
  return settingsSchema.safeParse(settings).data?.security.auth.selectedType;
}

/** Google Cloud's keys open much more than a model, so they count only where Gemini is switched to Vertex AI. */
function login(env: NodeJS.ProcessEnv): string[] {
  const vertex = env.GOOGLE_GENAI_USE_VERTEXAI === "true" || loginMethod(env) === "vertex-ai";
  const cloud = vertex ? ["GOOGLE_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_CONFIG"] : [];
  return ["GEMINI_API_KEY", "GEMINI_API_KEY_AUTH_MECHANISM", ...cloud];
}

const SETTINGS = {
  files: { "settings.json": "{}\n", "trustedFolders.json": "{}\n", "GEMINI.md": "" },
  folders: ["agents", "commands", "extensions", "policies", "skills"],
  // An empty `.env` is not created, since it would be read in place of ~/.env.
  others: /\.(md|sh|py|[cm]?js|ts)$|^(\.env|hooks|trusted_hooks\.json)$/,
};

const CREDENTIALS = ["oauth_creds.json", "gemini-credentials.json", "mcp-oauth-tokens.json", ".env"];

function home(userHome: string, env: NodeJS.ProcessEnv): ToolHome {
  const folder = geminiHome(env, userHome);
  return {
    state: [folder],
    settings: settingsIn(folder, SETTINGS),
    credentials: CREDENTIALS.map((name) => path.join(folder, name)),
    skills: path.join(folder, "skills"),
  };
}

function guardHistory({ workspace, env }: Place): Rule[] {
  const folder = geminiHome(env);
  const project = claimProject(folder, realPath(workspace));
  return [
    ...writableOnly(path.join(folder, "tmp"), [project, "background-processes"]),
    ...writableOnly(path.join(folder, "history"), [project]),
    // The next agent in this workspace would obey it, and may be a reviewer.
    ...writableOnly(path.join(folder, "tmp", project, "memory"), []),
  ];
}

const registrySchema = z.object({ projects: z.record(z.string(), z.string().regex(/^[a-z0-9-]+$/)) });

/** The name of a directory's folder in `tmp`. Gemini takes the one in its registry, or else one that is marked as the directory's. */
function claimProject(folder: string, directory: string): string {
  const marker = (name: string): string => path.join(folder, "tmp", name, ".project_root");
  const owner = (name: string): string | undefined => readText(marker(name))?.trim();
  const registry = registrySchema.safeParse(parseJson(readText(path.join(folder, "projects.json")) ?? "")).data;
  const registered = registry?.projects[directory];
  if (registered && (owner(registered) ?? directory) === directory) return registered;
  const name = list(path.join(folder, "tmp")).find((each) => owner(each) === directory) ?? `csa-${digest(directory)}`;
  writeWhole(marker(name), directory);
  return name;
}

const statsSchema = z.object({
  total_tokens: z.number(),
  input_tokens: z.number(),
  cached: z.number(),
  models: z.record(z.string(), z.object({ total_tokens: z.number() })),
});

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("init"), session_id: z.string() }),
  z.object({ type: z.literal("error"), severity: z.literal("error"), message: z.string() }),
  z.object({
    type: z.literal("result"),
    status: z.string(),
    error: z.object({ type: z.string(), message: z.string() }).optional(),
    stats: statsSchema.optional().catch(undefined),
  }),
]);

/** Of an error's type and message. Google refuses a bad key, like a long conversation, with the status 400. */
const KINDS: Kinds = [
  ["login", /^FatalAuthenticationError |^\w+ \[API Error: (\{.*?)?API key (not valid|expired)/s],
  ["provider", /^\w+ \[API Error: (exception TypeError: )?fetch failed/],
  ["context", /^\w+ \[API Error: (Context window will overflow|(\{.*?)?The input token count)/s],
];

function read(line: unknown): News {
  const event = eventSchema.safeParse(line).data;
  if (!event) return {};
  if (event.type === "init") return { conversation: event.session_id };
  // An empty or broken reply. The result that follows gives no reason, and the exit code is 0.
  if (event.type === "error") return { failure: { kind: "other", message: event.message } };
  const { status, error, stats } = event;
  const news = { ...(stats && readStats(stats)), finished: true };
  if (!error) return status === "success" ? { ...news, failure: null } : news;
  return { ...news, failure: { kind: kindOf(KINDS, `${error.type} ${error.message}`), message: error.message } };
}

function readStats({ total_tokens, input_tokens, cached, models }: z.infer<typeof statsSchema>): News {
  if (total_tokens === 0) return {};
  // By default a small model is asked first, only to pick the one that works.
  const [busiest] = Object.entries(models).sort(([, one], [, other]) => other.total_tokens - one.total_tokens);
  // Thinking is paid for as output, but counted only in the total.
  const usage = { input_tokens, cached_tokens: cached, output_tokens: total_tokens - input_tokens };
  return { model: busiest?.[0], usage };
}

function readSilentExit(stderr: string): ToolFailure | undefined {
  const message = /^Error resuming session: .*/m.exec(stderr)?.[0];
  return message === undefined ? undefined : { kind: "forgotten", message };
}

const NOT_LOGGED_IN = 41;

/** After a refused request it exits with the HTTP status, of which an exit code holds the last eight bits. */
function kindOfExit(code: number): ToolFailure["kind"] | undefined {
  if (code === NOT_LOGGED_IN) return "login";
  const kind = kindOfStatus(256 + code);
  return kind === "other" || code === 255 ? undefined : kind;
}
