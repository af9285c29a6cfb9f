import path from "node:path";
import * as z from "zod";
import type { Adapter, Call, News, ToolHome } from "./adapter.ts";

export const codex: Adapter = {
  name: "codex",
  family: "openai",
  program: "codex",
  loginAdvice: "Run `codex login`, or set OPENAI_API_KEY.",
  login: () => ["CODEX_API_KEY", "OPENAI_API_KEY"],
  markers: /^CODEX_(THREAD_ID|SESSION_ID|VERSION|CI|SANDBOX\w*)$/,
  home,
  command,
  read,
  runningTotals: ["input_tokens", "cached_tokens", "output_tokens"],
};

function home(userHome: string, env: NodeJS.ProcessEnv): ToolHome {
  const folder = path.resolve(env.CODEX_HOME || path.join(userHome, ".codex"));
  return {
    state: [folder],
    settings: [
      { path: path.join(folder, "config.toml"), blank: "" },
      { path: path.join(folder, "AGENTS.md"), blank: "" },
    ],
    credentials: [path.join(folder, "auth.json")],
  };
}

function command(call: Call): { args: string[]; env: Record<string, string> } {
  return {
    args: [
      ...["exec", "--json", "-C", call.workspace, "-c", "allow_login_shell=false"],
      ...(call.model ? ["-m", call.model] : []),
      ...(call.effort ? ["-c", `model_reasoning_effort=${JSON.stringify(call.effort)}`] : []),
      ...["-s", call.confined ? "danger-full-access" : "workspace-write", "--add-dir", call.sessionDir],
      ...(call.conversation ? ["resume", call.conversation] : []),
      "-",
    ],
    env: {},
  };
}

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.literal("turn.completed") }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

function read(line: unknown): News {
  const event = eventSchema.safeParse(line).data;
  if (!event) return {};
  if (event.type === "thread.started") return { conversation: event.thread_id };
  return { finished: true, failure: event.type === "turn.failed" ? { kind: "other", ...event.error } : null };
}
