// Codex and Gemini CLI give a server only the variables that it asks for. Only names are ever written down.
import { ADAPTERS } from "../agents/built-in.ts";
import { CHANNEL_VARIABLE } from "../session/channel.ts";
import { steersGit } from "../system/git.ts";

/** Asked for even if they are not set yet. */
const USUAL = [
  [CHANNEL_VARIABLE, "CSA_SESSION_ID"],
  ["XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"],
  ["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL"],
  ["CODEX_HOME", "CODEX_API_KEY", "OPENAI_API_KEY", "GEMINI_CLI_HOME", "GEMINI_API_KEY", "OPENCODE_CONFIG"],
  ["GH_TOKEN", "GITHUB_TOKEN", "SSH_AUTH_SOCK", "GNUPGHOME", "DBUS_SESSION_BUS_ADDRESS", "VIRTUAL_ENV"],
  ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy"],
].flat();

/** What every client passes on anyway, and what describes one terminal or one run of npm. */
const NEEDLESS =
  /^(HOME|PATH|SHELL|USER|LOGNAME|LANG|TMPDIR|_.*|(OLD)?PWD|SHLVL|PS\d|LS_?COLORS|(COLOR|I)?TERM.*|TMUX.*|VSCODE_.*|WINDOWID|SSH_(CLIENT|CONNECTION|TTY)|INIT_CWD|npm_(package_.*|lifecycle_.*|\w*execpath|command))$/;

/** The variables with which a dispatch through MCP is the same as one from this shell. */
export function forwardedVariables(env: NodeJS.ProcessEnv): string[] {
  const needed = (name: string): boolean =>
    /^\w+$/.test(name) &&
    !NEEDLESS.test(name) &&
    !steersGit(name) &&
    !ADAPTERS.some(({ markers }) => markers.test(name));
  return [...new Set([...USUAL, ...Object.keys(env).filter(needed).sort()])];
}
