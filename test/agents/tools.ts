import { chatCompletions } from "./wire/chat-completions.ts";
import { generateContent } from "./wire/generate-content.ts";
import { messages } from "./wire/messages.ts";
import { responses } from "./wire/responses.ts";

/**
 * Every test runs for each entry. `files` and `env` set a user up to talk to the scripted model at `url`, with
 * background traffic and retries off. That user may also have an `mcpServer` (a shell command), and
 * settings that give commands their `ownPath`. `homeVariable` moves the folder `home`, into `movedHome` below the
 * variable's value. `history` is what the user's own use of the tool may leave, beyond what one conversation does.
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
    effort: "xhigh",
    reportsCost: true,
    reportsAsItGoes: true,
    homeVariable: "CLAUDE_CONFIG_DIR",
    home: ".claude",
    conversations: ".claude/projects",
    history: [
      ".claude/projects/-other/memory/MEMORY.md",
      ".claude/agent-memory/helper/MEMORY.md",
      ".claude/file-history/other/file@v1",
      ".claude/history.jsonl",
      ".claude/shell-snapshots/snapshot-bash-1.sh",
    ],
    newMemory: ".claude/projects/-new/memory/MEMORY.md",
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
    effort: "xhigh",
    reportsCost: false,
    homeVariable: "CODEX_HOME",
    home: ".codex",
    conversations: ".codex/csa",
    history: [".codex/memories/MEMORY.md", ".codex/archived_sessions/old.jsonl", ".codex/history.jsonl"],
    newMemory: ".codex/memories_v2/MEMORY.md",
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
  {
    name: "gemini",
    family: "google",
    package: "@google/gemini-cli",
    version: "0.72.0",
    program: "gemini",
    wire: generateContent,
    keyVariable: "GEMINI_API_KEY",
    loginCommand: "Run `gemini`",
    model: "gemini-2.5-pro",
    reportsCost: false,
    homeVariable: "GEMINI_CLI_HOME",
    home: ".gemini",
    movedHome: ".gemini",
    conversations: ".gemini/tmp",
    history: [".gemini/tmp/project/memory/MEMORY.md", ".gemini/history/other/HEAD"],
    newMemory: ".gemini/tmp/new/memory/MEMORY.md",
    storedLogin: ".gemini/oauth_creds.json",
    settings: [".gemini/settings.json", ".gemini/GEMINI.md", ".gemini/policies/new.toml"],
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url }),
    files: ({ mcpServer }) => ({
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        // With none, it would first ask a model which model to ask.
        model: { name: "gemini-2.5-flash" },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
        ...(mcpServer && { mcpServers: { mine: { command: "sh", args: ["-c", mcpServer] } } }),
      }),
    }),
  },
  {
    name: "opencode",
    family: "moonshot",
    package: "opencode-ai",
    version: "1.19.5",
    program: "opencode",
    wire: chatCompletions,
    keyVariable: "SCRIPTED_TOKEN",
    loginCommand: "opencode auth login",
    model: "scripted/kimi-large",
    effort: "xhigh",
    reportsCost: true,
    reportsAsItGoes: true,
    homeVariable: "XDG_DATA_HOME",
    home: ".local/share/opencode",
    movedHome: "opencode",
    conversations: ".local/share/opencode",
    history: [".local/share/opencode/storage/session/old.json", ".local/state/opencode/prompt-history.jsonl"],
    newMemory: ".config/opencode/AGENTS.md",
    storedLogin: ".local/share/opencode/auth.json",
    settings: [".config/opencode/opencode.jsonc", ".config/opencode/AGENTS.md", ".config/opencode/plugins/new.js"],
    // Where it can write its settings, it installs a package among them.
    env: () => ({ OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_LSP_DOWNLOAD: "1", npm_config_offline: "true" }),
    files: ({ url, mcpServer }) => {
      const model = { cost: { input: 2, output: 10 }, variants: { xhigh: { reasoningEffort: "xhigh" } } };
      const scripted = {
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: `${url}/v1`, apiKey: "{env:SCRIPTED_TOKEN}" },
        models: { "kimi-small": model, "kimi-large": model, "claude-resold": model },
      };
      const mcp = mcpServer && { mine: { type: "local", command: ["sh", "-c", mcpServer] } };
      return {
        ".config/opencode/opencode.jsonc": JSON.stringify({
          model: "scripted/kimi-small",
          provider: { scripted },
          mcp,
        }),
      };
    },
  },
];
