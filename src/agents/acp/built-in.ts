// What a built-in tool's own launch still has to give when the tool speaks the protocol.
import { nanoid } from "nanoid";
import type { Adapter, Call, Command } from "../adapter.ts";

export function launchOfBuiltIn(builtIn: Adapter, call: Call): Command {
  const { args, env } = builtIn.command(call);
  // Its file tools could not write the report otherwise, as it ignores the protocol's additional directories.
  if (builtIn.name === "gemini") return { args: args.filter(isGeminiLimit), env };
  return { args: [], env: builtIn.name === "opencode" ? forOpenCode(env) : env };
}

const GEMINI_LIMITS = ["--include-directories", "--policy", "--allowed-mcp-server-names"];

function isGeminiLimit(arg: string, index: number, args: string[]): boolean {
  return arg === "--skip-trust" || GEMINI_LIMITS.includes(arg) || GEMINI_LIMITS.includes(args[index - 1] ?? "");
}

/** Says in its settings what `opencode run` is told by flags. */
function forOpenCode(env: Command["env"]): Command["env"] {
  const settings: { agent?: object } = JSON.parse(env.OPENCODE_CONFIG_CONTENT ?? "{}");
  // A title would be asked of another model, at a cost that it does not report.
  const agent = { ...settings.agent, title: { disable: true } };
  return {
    ...env,
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...settings, agent, default_agent: "csa" }),
    // In this mode it also serves HTTP on loopback, to anyone unless it has a password.
    OPENCODE_SERVER_PASSWORD: nanoid(),
  };
}
