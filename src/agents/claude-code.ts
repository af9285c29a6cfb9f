import path from "node:path";
import * as z from "zod";
import type { ToolFailure } from "../contracts/failure.ts";
import type { Adapter, Call, News, ToolHome } from "./adapter.ts";

export const claudeCode: Adapter = {
  name: "claude-code",
  family: "anthropic",
  program: "claude",
  loginAdvice: "Run `claude auth login`, or set ANTHROPIC_API_KEY.",
  login: () => ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"],
  markers: /^(CLAUDECODE|AI_AGENT|CLAUDE_(PID|EFFORT)|CLAUDE_CODE_(ENTRYPOINT|SESSION_ID|MESSAGING_\w+))$/,
  home,
  command,
  read,
  runningTotals: ["cost_usd"],
};

function home(userHome: string, env: NodeJS.ProcessEnv): ToolHome {
  const folder = path.resolve(env.CLAUDE_CONFIG_DIR || path.join(userHome, ".claude"));
  return {
    state: [folder],
    settings: [
      { path: path.join(env.CLAUDE_CONFIG_DIR ? folder : userHome, ".claude.json"), blank: "{}\n" },
      { path: path.join(folder, "settings.json"), blank: "{}\n" },
      { path: path.join(folder, "CLAUDE.md"), blank: "" },
      ...["agents", "commands", "hooks", "plugins", "rules", "skills"].map((name) => ({
        path: path.join(folder, name),
      })),
    ],
    credentials: [path.join(folder, ".credentials.json")],
  };
}

function command(call: Call): { args: string[]; env: Record<string, string> } {
  const limit = String(Math.ceil(call.timeoutSeconds * 1000));
  return {
    args: [
      ...["-p", "--output-format", "stream-json", "--verbose"],
      ...(call.model ? ["--model", call.model] : []),
      ...(call.effort ? ["--effort", call.effort] : []),
      ...(call.conversation ? ["--resume", call.conversation] : []),
      ...(call.mcp ? [] : ["--strict-mcp-config"]),
      ...["--permission-mode", "acceptEdits", "--add-dir", call.sessionDir, "--allowedTools", "Bash"],
    ],
    env: { BASH_DEFAULT_TIMEOUT_MS: limit, BASH_MAX_TIMEOUT_MS: limit },
  };
}

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("system"), subtype: z.literal("init"), session_id: z.string(), model: z.string() }),
  z.object({ type: z.literal("result"), is_error: z.boolean(), result: z.string().optional() }),
]);

function read(line: unknown): News {
  const event = eventSchema.safeParse(line).data;
  if (!event) return {};
  if (event.type === "system") return { conversation: event.session_id, model: event.model, finished: false };
  const failure: ToolFailure | null = event.is_error ? { kind: "other", message: event.result ?? "" } : null;
  return { finished: true, failure };
}
