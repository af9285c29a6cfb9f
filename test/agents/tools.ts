import { messages } from "./wire/messages.ts";
import { responses } from "./wire/responses.ts";

/**
 * Every test runs for each entry. `files` and `env` set a user up to talk to the scripted model at `url`, with
 * background traffic and retries off. That user may also have an `mcpServer` (a shell command), and
 * settings that give commands their `ownPath`.
 */
export const TOOLS = [
  {
    name: "claude-code",
    family: "anthropic",
    package: "@anthropic-ai/claude-code",
    version: "2.1.358",
    program: "claude",
    wire: messages,
    keyVariable: "ANTHROPIC_API_KEY",
    loginCommand: "claude auth login",
    model: "claude-sonnet-5-6",
    reportsCost: true,
    homeVariable: "CLAUDE_CONFIG_DIR",
    home: ".claude",
    conversations: ".claude/projects",
    storedLogin: ".claude/.credentials.json",
    settings: [".claude.json", ".claude/settings.json", ".claude/CLAUDE.md", ".claude/skills/new.md"],
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_MAX_RETRIES: "0",
    }),
    files: ({ mcpServer, ownPath }) => ({
      ...(mcpServer && {
        ".claude.json": JSON.stringify({ mcpServers: { mine: { command: "sh", args: ["-c", mcpServer] } } }),
      }),
      ...(ownPath && { ".claude/settings.json": JSON.stringify({ env: { PATH: ownPath } }) }),
    }),
  },
  {
    name: "codex",
    family: "openai",
    package: "@openai/codex",
    version: "0.177.4",
    program: "codex",
    wire: responses,
    keyVariable: "OPENAI_API_KEY",
    loginCommand: "codex login",
    model: "gpt-6.1-sol",
    reportsCost: false,
    homeVariable: "CODEX_HOME",
    home: ".codex",
    conversations: ".codex/sessions",
    storedLogin: ".codex/auth.json",
    settings: [".codex/config.toml", ".codex/AGENTS.md", ".codex/AGENTS.override.md", ".codex/rules/new.rules"],
    env: () => ({}),
    // The built-in provider would try a WebSocket first. This one logs in as that one does.
    files: ({ url, mcpServer, ownPath }) => ({
      ".codex/config.toml": `
        model_provider = "scripted"
        chatgpt_base_url = "${url}"
        check_for_update_on_startup = false
        analytics.enabled = false
        features = { plugins = false, apps = false, api_key_model_discovery = false }
        ${mcpServer ? `mcp_servers.mine = { command = "sh", args = ["-c", ${JSON.stringify(mcpServer)}] }` : ""}
        ${ownPath ? `shell_environment_policy = { inherit = "core", set = { PATH = "${ownPath}" } }` : ""}
        [model_providers.scripted]
        name = "scripted"
        base_url = "${url}/v1"
        wire_api = "responses"
        requires_openai_auth = true
        request_max_retries = 0
        stream_max_retries = 0`,
    }),
  },
];
