import path from "node:path";
import { describe, expect, test } from "vitest";
import { codex } from "../../src/agents/codex.ts";
import { parseToml } from "../../src/system/toml.ts";
import { captured, commandOf, homeWith, newsOf, readerOf, valueOf } from "./support.ts";

const configured = (config) => homeWith({ ".codex/config.toml": config });

function overrides(call) {
  const { args } = commandOf(codex, call);
  return parseToml(args.filter((_, index) => args[index - 1] === "--config").join("\n")).value;
}

describe("events", () => {
  test("a finished run has no failure, whatever the model and its commands print", () => {
    expect(newsOf(codex, "done")).toEqual({
      conversation: "01a2d4df-562a-74d3-9a59-288509427e20",
      usage: { input_tokens: 2000, cached_tokens: 400, output_tokens: 100 },
      failure: null,
      finished: true,
    });
    expect(captured(codex, "done").filter((event) => readerOf(codex)(event).failure)).toEqual([]);
  });

  test("after a resume, every figure is a total of the conversation", () => {
    const { usage } = newsOf(codex, "resumed");
    expect(usage).toEqual({ input_tokens: 3000, cached_tokens: 600, output_tokens: 150 });
    expect(codex.runningTotals).toEqual(Object.keys(usage));
  });

  test("an error event that it gets over is no failure", () => {
    expect(captured(codex, "recovered").filter((event) => readerOf(codex)(event).failure)).toEqual([]);
  });

  test.each([
    ["no-variable", "login"],
    ["status-401", "login"],
    ["status-402", "quota"],
    ["status-429", "quota"],
    ["usage-limit", "quota"],
    ["wrong-plan", "quota"],
    ["no-credit", "quota"],
    ["rate-limit", "quota"],
    ["status-500", "provider"],
    ["status-503", "provider"],
    ["status-529", "provider"],
    ["disconnected", "provider"],
    ["unreachable", "provider"],
    ["too-long", "context"],
    ["status-404", "other"],
    // The provider's text in this one says "unexpected status 401".
    ["status-400", "other"],
  ])("%s is a failure of the kind %s", (run, kind) => {
    const { message } = captured(codex, run).at(-1).error;
    expect(newsOf(codex, run)).toMatchObject({ failure: { kind, message }, finished: true });
  });

  test("a forgotten conversation shows on stderr alone", () => {
    const message = "no rollout found for thread id 01a2b3c4-0000-7000-8000-000000000000";
    const stderr = `Error: thread/resume: thread/resume failed: ${message} (code -32600)\n`;
    expect(codex.readSilentExit(stderr)).toEqual({ kind: "forgotten", message });
    expect(codex.readSilentExit("Error: Unknown feature flag: nonesuch\n")).toBeUndefined();
  });

  test.each([null, 7, "text", [], {}, { type: "novel" }, { type: "turn.failed" }])("%j says nothing", (event) => {
    expect(readerOf(codex)(event)).toEqual({});
  });
});

describe("command", () => {
  test("leaves model, effort and conversation to the tool unless they are set", () => {
    expect(commandOf(codex).args.join(" ")).not.toMatch(/--model|effort|resume/);
    const call = { model: "m", effort: "high", conversation: "c" };
    const { args } = commandOf(codex, call);
    expect([valueOf(args, "--model"), overrides(call).model_reasoning_effort]).toEqual(["m", "high"]);
    expect(args.slice(-3)).toEqual(["resume", "c", "-"]);
  });

  test("lets one poll last the attempt's time", () => {
    expect(overrides({ timeoutSeconds: 900 }).background_terminal_max_timeout).toBe(900_000);
  });

  test("turns off each MCP server by its name, however odd", () => {
    const env = { HOME: configured(`[mcp_servers.plain]\ncommand = "x"\n[mcp_servers.'a."b"']\ncommand = "y"`) };
    expect(overrides({ env }).mcp_servers).toEqual({ plain: { enabled: false }, 'a."b"': { enabled: false } });
    expect(overrides({ env, mcp: true })).not.toHaveProperty("mcp_servers");
  });

  test("refuses a config whose MCP servers it cannot list", () => {
    expect(() => commandOf(codex, { env: { HOME: configured("[mcp_servers") } })).toThrow(
      /config\.toml cannot be read/,
    );
  });

  test("unconfined, only a writer may write the workspace", () => {
    const files = (writes) => overrides({ confined: false, writes, writable: ["/cache"] }).permissions.csa.filesystem;
    const always = { ":root": "read", ":tmpdir": "write", "/tmp": "write", "/session": "write", "/cache": "write" };
    expect(files(false)).toEqual({ ...always, "/ws": "read" });
    expect(files(true)).toEqual({ ...always, "/ws": "write", "/ws/.git": "write" });
  });

  test("unconfined, its sandbox is off only if the user has turned it off", () => {
    const mode = (config) => commandOf(codex, { confined: false, env: { HOME: configured(config) } }).args;
    expect(valueOf(mode(""), "--sandbox")).toBeUndefined();
    expect(valueOf(mode('sandbox_mode = "danger-full-access"'), "--sandbox")).toBe("danger-full-access");
  });
});

describe("login", () => {
  test("OPENAI_API_KEY serves where there is no other login", () => {
    const env = { HOME: homeWith(), OPENAI_API_KEY: "key" };
    expect(codex.login(env)).toContain("OPENAI_API_KEY");
    expect(commandOf(codex, { env }).env.CODEX_API_KEY).toBe("key");
  });

  test.each([
    ["a stored login", { ".codex/auth.json": "{}" }, {}],
    ["a login that may be in the keyring", { ".codex/config.toml": 'cli_auth_credentials_store = "auto"' }, {}],
    ["a required subscription", { ".codex/config.toml": 'forced_login_method = "chatgpt"' }, {}],
    ["another provider", { ".codex/config.toml": 'model_provider = "ollama"' }, {}],
    ["CODEX_API_KEY", {}, { CODEX_API_KEY: "own" }],
  ])("OPENAI_API_KEY gives way to %s", (_, files, more) => {
    const env = { HOME: homeWith(files), OPENAI_API_KEY: "key", ...more };
    expect(codex.login(env)).not.toContain("OPENAI_API_KEY");
    expect(commandOf(codex, { env }).env).not.toHaveProperty("CODEX_API_KEY");
  });

  test("only the chosen provider's variables count", () => {
    const home = configured(`model_provider = "acme"
      model_providers.acme = { env_key = "ACME_KEY", env_http_headers = { X-Team = "ACME_TEAM_TOKEN" } }
      model_providers.unused = { env_key = "UNUSED_KEY" }`);
    const names = codex.login({ HOME: "/elsewhere", CODEX_HOME: path.join(home, ".codex") });
    expect(names).toEqual(["CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "ACME_KEY", "ACME_TEAM_TOKEN"]);
  });
});

describe("home", () => {
  test("CODEX_HOME moves everything", () => {
    const { state, settings, credentials } = codex.home("/home/dev", { CODEX_HOME: "/moved" });
    const files = [...settings.map((setting) => setting.path), ...credentials];
    expect(state).toEqual(["/moved"]);
    expect(files).toContain("/moved/auth.json");
    expect(files.filter((file) => path.dirname(file) !== "/moved")).toEqual([]);
  });

  test("a profile is a setting, and the login is not", () => {
    const home = homeWith({ ".codex/fast.config.toml": "", ".codex/auth.json": "" });
    const names = codex.home(home, {}).settings.map((setting) => path.basename(setting.path));
    expect(names).toContain("fast.config.toml");
    expect(names).not.toContain("auth.json");
  });
});

test("markers are what a running copy sets, not what a user configures", () => {
  const set = ["CODEX_THREAD_ID", "CODEX_CI", "CODEX_SANDBOX_NETWORK_DISABLED"];
  expect([...set, "CODEX_HOME", "CODEX_API_KEY"].filter((name) => codex.markers.test(name))).toEqual(set);
});
