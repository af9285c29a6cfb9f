import { describe, expect, test } from "vitest";
import { opencode } from "../../src/agents/opencode.ts";
import { captured, commandOf, homeWith, newsOf, readerOf, valueOf } from "./support.ts";

const configured = (text) => homeWith({ ".config/opencode/opencode.jsonc": text });
const settings = (call) =>
  JSON.parse(commandOf(opencode, { model: "acme/large", ...call }).env.OPENCODE_CONFIG_CONTENT);

describe("events", () => {
  test("a finished run has no failure whatever its commands print, and its usage is the sum of its steps", () => {
    expect(newsOf(opencode, "done")).toEqual({
      conversation: expect.stringMatching(/^ses_/),
      model: "acme/large",
      usage: { input_tokens: 3000, cached_tokens: 600, output_tokens: 150, cost_usd: 0.0063 },
      failure: null,
      finished: true,
    });
  });

  test("a model of unknown price has no cost, and under a budget needs the user's price", () => {
    expect(newsOf(opencode, "unpriced").usage).toEqual({ input_tokens: 3000, cached_tokens: 600, output_tokens: 150 });
    expect(newsOf(opencode, "unpriced", { budget: 1, priced: true }).failure).toBeNull();
    expect(newsOf(opencode, "unpriced", { budget: 1 })).toMatchObject({
      failure: { message: expect.stringContaining("Set `price`") },
      stuck: true,
    });
  });

  test.each([
    ["status-401", "login"],
    ["no-model", "login"],
    ["status-429", "quota"],
    ["status-500", "provider"],
    ["too-long", "context"],
    ["status-404", "other"],
  ])("%s is a failure of the kind %s", (run, kind) => {
    expect(newsOf(opencode, run)).toMatchObject({ failure: { kind }, finished: true });
  });

  test("an unknown error after a model has answered is not the login's", () => {
    const events = [...captured(opencode, "done"), ...captured(opencode, "no-model")];
    expect(events.map(readerOf(opencode)).at(-1).failure.kind).toBe("other");
  });
});

describe("command", () => {
  test("names a conversation by its real id only in the workspace where it began", () => {
    const [{ sessionID }] = captured(opencode, "done");
    const { conversation } = newsOf(opencode, "done");
    const asked = (workspace) => valueOf(commandOf(opencode, { conversation, workspace }).args, "--session");
    expect(asked("/ws")).toBe(sessionID);
    expect(asked("/other")).not.toBe(sessionID);
  });

  test("enables only the model's provider, and keeps the rest of the user's inline settings", () => {
    const env = { OPENCODE_CONFIG_CONTENT: '{"enabled_providers":["opencode"],"username":"dev"}' };
    expect(settings({ env })).toMatchObject({ enabled_providers: ["acme"], username: "dev" });
  });

  test("turns off the MCP servers in either layout, through comments and trailing commas", () => {
    const HOME = configured(`{ // "mcp": { "no": {} }
      "mcp": { "a//b,}": { "url": "http://127.0.0.1/*" }, /* more */ "servers": { "c": {}, }, }, }`);
    expect(settings({ env: { HOME } }).mcp).toEqual({ "a//b,}": { enabled: false }, c: { enabled: false } });
  });

  test("refuses settings whose MCP servers it cannot list", () => {
    expect(() => settings({ env: { HOME: configured('{"mcp":') } })).toThrow(/settings cannot be read/);
  });
});

test.each([
  ["anthropic/claude-opus-5-6", "anthropic"],
  ["amazon-bedrock/us.anthropic.claude-sonnet-5-6", "anthropic"],
  ["openrouter/openai/o3", "openai"],
  ["github-copilot/gpt-6.1", "openai"],
  ["openai/qwen3-coder", "alibaba"],
  ["google-vertex/gemini-2.5-pro", "google"],
  ["groq/llama-3.3-70b", "meta"],
  ["ollama/mine", undefined],
  ["llama.cpp/mine", undefined],
])("the family of %s is %s", (model, family) => {
  expect(opencode.models.familyOf(model)).toBe(family);
});

test.each([
  ["anthropic/claude", ["ANTHROPIC_API_KEY"]],
  ["moonshotai/kimi", ["MOONSHOT_API_KEY"]],
  ["acme/large", ["ACME_LOGIN", "ACME_TOKEN"]],
  ["github-copilot/gpt", []],
])("the login for %s is %j", (model, names) => {
  const HOME = configured('{"provider":{"acme":{"env":["ACME_LOGIN"],"options":{"apiKey":"{env:ACME_TOKEN}"}}}}');
  const keys = ["ANTHROPIC_API_KEY", "MOONSHOT_API_KEY", "ACME_LOGIN", "ACME_TOKEN", "GITHUB_TOKEN"];
  expect(opencode.login({ HOME, ...Object.fromEntries(keys.map((key) => [key, "x"])) }, model)).toEqual(names);
});

test.each([
  ["a stored login", { ".local/share/opencode/auth.json": '{"acme":{}}' }, {}, true],
  ["a key", {}, { ACME_API_KEY: "key" }, true],
  ["a login that can only be in the database", {}, {}, false],
])("with %s, the user's database is guarded only if agents have their own", (_, files, variables, own) => {
  const env = { HOME: homeWith({ ...files, ".local/share/opencode/opencode.db": "" }), ...variables };
  const call = { model: "acme/large", workspace: "/ws", env };
  const databases = ["/ws", "/other"].flatMap(
    (workspace) => commandOf(opencode, { ...call, workspace }).env.OPENCODE_DB ?? [],
  );
  expect(new Set(databases).size).toBe(own ? 2 : 0);
  expect(opencode.guardHistory(call).some((rule) => rule.path.endsWith("/opencode.db"))).toBe(own);
});
