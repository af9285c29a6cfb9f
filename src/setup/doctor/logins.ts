// Whether a tool has a login, asked without a call to a model. What a tool prints here can hold part of a key, so only
// its exit code is used.
import os from "node:os";
import { execa } from "execa";
import type { Adapter } from "../../agents/adapter.ts";
import { needsNoLogin } from "../../agents/codex.ts";
import { loginMethod } from "../../agents/gemini.ts";
import { definitions, hasStoredLogin } from "../../agents/opencode-config.ts";
import type { Tool } from "../../agents/tools.ts";
import { readText } from "../../system/files.ts";
import { findProgram } from "../../system/programs.ts";

/** Undefined where that cannot be told. */
type Answer = boolean | undefined;

const TIMEOUT_MS = 20_000;

const BUILT_IN: Record<string, (adapter: Adapter, tool: Tool) => Answer | Promise<Answer>> = {
  "claude-code": (adapter, tool) => succeeds(adapter, tool, ["auth", "status"]),
  codex: (adapter, tool) =>
    hasVariable(adapter, tool) || needsNoLogin(process.env) || succeeds(adapter, tool, ["login", "status"]),
  gemini(adapter, tool) {
    if (hasVariable(adapter, tool) || stored(adapter).some((text) => /_token"|API_KEY=./.test(text))) return true;
    // The system's keychain may hold a sign-in, and gcloud a cloud's.
    return (loginMethod(process.env) ?? "gemini-api-key") !== "gemini-api-key" && undefined;
  },
  opencode(adapter, tool) {
    if (hasVariable(adapter, tool) || hasStoredLogin(process.env, tool.model)) return true;
    // One that the user has defined may need none, unless it names a variable.
    const defined = definitions(process.env, tool.model);
    return defined.length > 0 && !JSON.stringify(defined).includes("{env:") && undefined;
  },
};

export async function isLoggedIn(tool: Tool): Promise<Answer> {
  const { adapter, acp, env } = tool;
  const ask = acp ? undefined : BUILT_IN[tool.tool];
  if (adapter && ask) return ask(adapter, tool);
  return env.length === 0 ? undefined : env.some((name) => process.env[name]);
}

function hasVariable(adapter: Adapter, { env, model }: Tool): boolean {
  return [...env, ...adapter.login(process.env, model)].some((name) => process.env[name]);
}

function stored(adapter: Adapter): string[] {
  return adapter.home(os.homedir(), process.env).credentials.flatMap((file) => readText(file) ?? []);
}

/** A repository may name any command for a tool, and that must not run here, outside the sandbox. */
async function succeeds({ program }: Adapter, { command }: Tool, args: string[]): Promise<Answer> {
  if (command.length > 1 || command[0] !== findProgram(program)) return undefined;
  const { exitCode } = await execa(program, args, { cwd: "/", stdio: "ignore", timeout: TIMEOUT_MS, reject: false });
  return exitCode === undefined ? undefined : exitCode === 0;
}
