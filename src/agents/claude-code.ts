import os from "node:os";
import path from "node:path";
import * as z from "zod";
import { list, readText, realPath } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import type { Rule } from "../system/sandbox/policy.ts";
import {
  type Adapter,
  type Call,
  type Command,
  MANAGER_SKILL,
  type Place,
  settingsIn,
  type ToolHome,
} from "./adapter.ts";
import { reader } from "./claude-code-events.ts";
import { readOnlyIn, replacedIn, writableOnly } from "./history.ts";
import { claudeCodeSteps } from "./read-steps.ts";

export const claudeCode: Adapter = {
  name: "claude-code",
  family: "anthropic",
  program: "claude",
  loginAdvice:
    "Run `claude auth login`, or set ANTHROPIC_API_KEY. CLAUDE_CODE_OAUTH_TOKEN does not reach a csa that Claude Code started. For a cloud's login, add its folder, such as ~/.aws, to `allow` under [sandbox].",
  login,
  markers:
    /^(CLAUDECODE|AI_AGENT|CLAUDE_(PID|EFFORT)|CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|(CHILD|MESSAGING|PERSONS|SESSION|STARTER)_\w+))$/,
  home,
  guardHistory,
  command,
  reader,
  steps: claudeCodeSteps,
  reportsCost: true,
  runningTotals: [],
};

function configFolder(env: NodeJS.ProcessEnv, userHome = env.HOME ?? os.homedir()): string {
  return path.resolve(env.CLAUDE_CONFIG_DIR || path.join(userHome, ".claude"));
}

const LOGIN = /^(ANTHROPIC_|CLAUDE_CODE_(OAUTH_(REFRESH_)?TOKEN$|CLIENT_KEY))/;
const AWS_LOGIN = /^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|\w+_FILE|CONTAINER_\w+)$/;
const settingsSchema = z.object({ env: z.record(z.string(), z.unknown()) });

/** A cloud's keys open much more than a model, so they count only where Claude Code is switched to that cloud. */
function login(env: NodeJS.ProcessEnv): string[] {
  const saved = readText(path.join(configFolder(env), "settings.json"));
  const switches = { ...env, ...settingsSchema.safeParse(parseJson(saved ?? "")).data?.env };
  const uses = (cloud: string): boolean => /^(1|true|yes|on)$/i.test(String(switches[`CLAUDE_CODE_USE_${cloud}`]));
  const patterns = [LOGIN, /^CLAUDE_CODE_SKIP_\w+_AUTH$/];
  if (uses("BEDROCK")) patterns.push(env.AWS_BEARER_TOKEN_BEDROCK ? /^AWS_BEARER_TOKEN_BEDROCK$/ : AWS_LOGIN);
  if (uses("ANTHROPIC_AWS")) patterns.push(AWS_LOGIN);
  if (uses("VERTEX")) patterns.push(/^(GOOGLE_APPLICATION_CREDENTIALS|CLOUDSDK_CONFIG)$/);
  if (uses("FOUNDRY")) patterns.push(/^AZURE_(CLIENT_\w+|FEDERATED_TOKEN_FILE|CONFIG_DIR)$/);
  return Object.keys(env).filter((name) => patterns.some((pattern) => pattern.test(name)));
}

const SETTINGS = {
  files: { "settings.json": "{}\n", "CLAUDE.md": "" },
  folders: ["agent-memory", "agents", "commands", "hooks", "output-styles", "plugins", "rules", "skills"],
  // What settings commonly start or import, and an installation in this folder.
  others: /\.(md|sh|py|[cm]?js|ts)$|^(settings\.local\.json|scripts|local|memory|workflows)$/,
};

/** It holds the user's MCP servers, and the key of a Console login. */
export function accountFile(userHome: string, env: NodeJS.ProcessEnv): string {
  return path.join(env.CLAUDE_CONFIG_DIR ? configFolder(env, userHome) : userHome, ".claude.json");
}

function home(userHome: string, env: NodeJS.ProcessEnv): ToolHome {
  const [folder, account] = [configFolder(env, userHome), accountFile(userHome, env)];
  return {
    state: [folder],
    settings: [{ path: account, blank: "{}\n" }, ...settingsIn(folder, SETTINGS)],
    credentials: [path.join(folder, ".credentials.json"), account],
    skills: path.join(folder, "skills"),
  };
}

function guardHistory({ workspace, conversation, env }: Place): Rule[] {
  const folder = configFolder(env);
  const projects = path.join(folder, "projects");
  const current = projectName(realPath(workspace));
  const holds = (name: string): boolean => list(path.join(projects, name)).includes(`${conversation}.jsonl`);
  // A conversation that began in another workspace goes on in its old file.
  const earlier = conversation && !holds(current) ? list(projects).filter(holds) : [];
  return [
    ...writableOnly(projects, [current, ...earlier]),
    ...readOnlyIn(folder, /^(history\.jsonl|backups|file-history|plans|tasks|teams|todos)$/),
    // The user's running sessions execute what these hold.
    ...replacedIn(folder, ["rm-guard", "session-env", "shell-snapshots"]),
  ];
}

const MAX_PROJECT_NAME = 200;

/** As Claude Code names the folder of a directory's conversations and memory. */
function projectName(directory: string): string {
  const name = directory.replace(/[^a-zA-Z0-9]/g, "-");
  if (name.length <= MAX_PROJECT_NAME) return name;
  const hash = directory.split("").reduce((sum, unit) => (sum * 31 + unit.charCodeAt(0)) | 0, 0);
  return `${name.slice(0, MAX_PROJECT_NAME)}-${Math.abs(hash).toString(36)}`;
}

/** Without its own sub-agents, worktrees, schedules and messages to other sessions, which would all escape the runner. */
const TOOLS = "Bash,Read,Edit,Write,NotebookEdit,Grep,Glob,WebFetch,WebSearch,Skill";

function command(call: Call): Command {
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
  const settings = {
    env: { ...env, PATH: call.env.PATH },
    ...(call.confined ? { sandbox: { enabled: false } } : { skillOverrides: { [MANAGER_SKILL]: "off" } }),
  };
  return {
    args: [
      // `stream-json` is refused without `--verbose`.
      ["--print", "--output-format", "stream-json", "--verbose"],
      call.model ? ["--model", call.model] : [],
      call.effort ? ["--effort", call.effort] : [],
      call.conversation ? ["--resume", call.conversation] : [],
      // It counts this run alone, even when it resumes a conversation.
      call.budget === undefined ? [] : ["--max-budget-usd", String(call.budget)],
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
