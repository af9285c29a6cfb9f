import os from "node:os";
import path from "node:path";
import { readText, write } from "../system/files.ts";
import { shellWord } from "../system/text.ts";
import { formatToml } from "../system/toml.ts";
import type { Call, Command } from "./adapter.ts";

export function geminiHome(env: NodeJS.ProcessEnv, userHome = env.HOME ?? os.homedir()): string {
  return path.resolve(env.GEMINI_CLI_HOME || userHome, ".gemini");
}

export function command(call: Call): Command {
  const beside = (name: string, text: string, mode?: number): string => {
    const file = path.join(path.dirname(call.promptFile), "gemini", name);
    write(file, text, mode);
    return file;
  };
  const policy = beside("policy.toml", formatToml({ rule: rules(call) }));
  const git = beside("bin/git", gitWithHooks(call.env.PATH ?? ""), 0o700);
  return {
    args: [
      ["--output-format", "stream-json", "--skip-trust"],
      ["--include-directories", call.sessionDir, "--include-directories", path.dirname(call.promptFile)],
      // `--policy` replaces the user's policies unless they are named too.
      ["--approval-mode", "default", "--policy", policy, "--policy", path.join(geminiHome(call.env), "policies")],
      call.model ? ["--model", call.model] : [],
      call.conversation ? ["--resume", call.conversation] : [],
      // An empty list would allow them all.
      call.mcp ? [] : ["--allowed-mcp-server-names", "csa-allows-none"],
    ].flat(),
    env: {
      PATH: `${path.dirname(git)}:${call.env.PATH}`,
      // Otherwise it starts a second copy of itself, which takes seconds.
      GEMINI_CLI_NO_RELAUNCH: "true",
      // Either of these makes it drop CSA_* from its commands' environment.
      ...(call.env.GITHUB_SHA && { GITHUB_SHA: "" }),
      ...(call.env.SURFACE && { SURFACE: "" }),
      ...(call.confined && { GEMINI_SANDBOX: "false" }),
    },
    stdin: beside("prompt.md", escapeMentions(readText(call.promptFile) ?? "", call.promptFile)),
  };
}

/**
 * Gemini takes `@name` anywhere in a prompt as an order to inline a file or call a sub-agent, and then respaces the
 * text. A backslash prevents that but reaches the model, which must therefore be told.
 */
function escapeMentions(prompt: string, promptFile: string): string {
  if (!prompt.includes("@")) return prompt;
  const note = `One backslash was added before every at sign in this message. It is no part of the text, so read "@" as the sign alone. The exact text is in ${promptFile}.`;
  return `${note}\n\n${prompt}`.replaceAll("@", "\\@");
}

/** Gemini turns git hooks off for its commands, for which the runner's `git` would refuse every commit. */
function gitWithHooks(programs: string): string {
  return `#!/bin/sh
[ -n "$GEMINI_CLI_IN_SHELL" ] && for key in $(env | grep '^GIT_CONFIG_KEY_[0-9]*=core.hooksPath$'); do
  export "\${key%%=*}=csa.unused"
done
exec "$(PATH=${shellWord(programs)} command -v git)" "$@"
`;
}

const WRITING_TOOLS = ["run_shell_command", "write_file", "replace"];

/** With nobody to ask, whatever no rule allows is refused. At priority 0, a rule gives way to the user's own. */
function rules({ confined, writes, mcp, sessionDir }: Call): Record<string, unknown>[] {
  const allow = { decision: "allow", priority: 0, allowRedirection: true, allowCommandSubstitution: true };
  return [
    // Leaving plan mode allows everything, and its sub-agents would escape the runner's limits.
    { toolName: ["enter_plan_mode", "exit_plan_mode", "invoke_agent"], decision: "deny", priority: 999 },
    ...(mcp ? [{ toolName: "*", mcpName: "*", ...allow }] : []),
    ...(confined || writes ? [{ toolName: confined ? "*" : WRITING_TOOLS, ...allow }] : onlyIn(sessionDir)),
  ];
}

function onlyIn(sessionDir: string): Record<string, unknown>[] {
  const folder = JSON.stringify(sessionDir)
    .slice(1, -1)
    .replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  // No two dots in a row, which would lead out of the folder.
  const argsPattern = `"file_path":"${folder}/([^".]|\\.[^".])*"`;
  return [
    { toolName: "run_shell_command", commandPrefix: "csa", decision: "allow", priority: 999 },
    { toolName: ["write_file", "replace"], argsPattern, decision: "allow", priority: 999 },
    { toolName: WRITING_TOOLS, decision: "deny", priority: 998 },
  ];
}
