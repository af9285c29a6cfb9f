import path from "node:path";
import { describe, expect, test } from "vitest";
import { claudeCode } from "../../src/agents/claude-code.ts";
import { captured, commandOf, homeWith, newsOf, readerOf, valueOf } from "./support.ts";

describe("events", () => {
  test("a finished run has no failure, whatever the model and its commands print", () => {
    expect(newsOf(claudeCode, "done")).toEqual({
      conversation: "d9771c16-4d14-489a-b5d7-41644f741c1a",
      model: "claude-opus-5-6",
      usage: { input_tokens: 3000, cached_tokens: 600, output_tokens: 150, cost_usd: 0.01272 },
      failure: null,
      finished: true,
    });
    expect(captured(claudeCode, "done").filter((event) => readerOf(claudeCode)(event).failure)).toEqual([]);
  });

  test("it stops at its budget, which like its figures counts only the run and not the conversation", () => {
    expect(newsOf(claudeCode, "resumed-to-budget")).toMatchObject({
      usage: { input_tokens: 3000, cached_tokens: 600, output_tokens: 150, cost_usd: 0.01272 },
      failure: { kind: "budget", message: "Reached maximum budget ($0.01)" },
    });
  });

  test("before the result, each request counts once however many events it makes", () => {
    const [first, second] = captured(claudeCode, "resumed-to-budget").filter(({ type }) => type === "assistant");
    const inputs = [first, first, second].map(readerOf(claudeCode)).map(({ usage }) => usage.input_tokens);
    expect(inputs).toEqual([1000, 1000, 2000]);
  });

  test("a second result adds to the first", () => {
    const result = captured(claudeCode, "done").at(-1);
    expect([result, result].map(readerOf(claudeCode))[1].usage).toMatchObject({ input_tokens: 6000 });
  });

  test("the model is the one that answered, not the one that was asked first", () => {
    expect(newsOf(claudeCode, "fallback").model).toBe("claude-opus-5-5");
  });

  test("a request that succeeds on a retry is no failure", () => {
    expect(newsOf(claudeCode, "recovered").failure).toBeNull();
  });

  test.each([
    ["no-login", "login", "Not logged in"],
    ["status-401", "login", "Invalid API key"],
    ["status-429", "quota", "Rate limited"],
    ["no-credit", "quota", "Credit balance is too low"],
    ["status-500", "provider", "Internal server error"],
    ["status-529", "provider", "Overloaded"],
    ["too-long", "context", "Prompt is too long"],
    ["forgotten", "forgotten", "No conversation found"],
    ["status-404", "other", "issue with the selected model"],
  ])("%s is a failure of the kind %s", (run, kind, text) => {
    const news = newsOf(claudeCode, run);
    expect(news).toMatchObject({ failure: { kind, message: expect.stringContaining(text) }, finished: true });
    expect(news.usage).toBeUndefined();
  });

  test("a sub-agent's failure is not the run's", () => {
    const failed = captured(claudeCode, "status-429").find(({ type }) => type === "assistant");
    expect(readerOf(claudeCode)({ ...failed, parent_tool_use_id: "toolu_1" })).toEqual({});
  });

  test("a result still ends the turn if its figures have changed shape", () => {
    const result = { ...captured(claudeCode, "done").at(-1), model_usage_since_last_result: [1] };
    expect(readerOf(claudeCode)(result)).toMatchObject({ failure: null, finished: true });
  });

  test("a result with only the conversation's total gives this run's share of it", () => {
    const result = {
      type: "result",
      is_error: false,
      total_cost_usd: 0.75,
      usage: { input_tokens: 9, output_tokens: 1 },
    };
    const { usage } = readerOf(claudeCode, { used: { cost_usd: 0.5 } })(result);
    expect(usage).toEqual({ input_tokens: 9, cached_tokens: 0, output_tokens: 1, cost_usd: 0.25 });
  });

  test.each([
    [429, "quota"],
    [401, "login"],
    [503, "provider"],
    [400, "other"],
  ])("a result with only the status %i is a failure of the kind %s", (status, kind) => {
    const result = {
      type: "result",
      subtype: "success",
      is_error: true,
      api_error_status: status,
      result: "Limit reached",
    };
    expect(readerOf(claudeCode)(result).failure).toEqual({ kind, message: "Limit reached" });
  });

  test.each([null, 7, "text", [], {}, { type: "novel" }, { type: "result" }])("%j says nothing", (event) => {
    expect(readerOf(claudeCode)(event)).toEqual({});
  });
});

describe("command", () => {
  test("leaves model, effort, conversation and budget to the tool unless they are set", () => {
    const flags = ["--model", "--effort", "--resume", "--max-budget-usd"];
    const values = (call) => flags.map((flag) => valueOf(commandOf(claudeCode, call).args, flag));
    expect(values({})).toEqual(flags.map(() => undefined));
    expect(values({ model: "m", effort: "high", conversation: "c", budget: 0.5 })).toEqual(["m", "high", "c", "0.5"]);
  });

  test("gives a command the attempt's time, over the user's settings too", () => {
    const { args, env } = commandOf(claudeCode, { timeoutSeconds: 900 });
    const limits = { BASH_DEFAULT_TIMEOUT_MS: "900000", BASH_MAX_TIMEOUT_MS: "900000" };
    expect(env).toMatchObject(limits);
    expect(JSON.parse(valueOf(args, "--settings")).env).toMatchObject(limits);
  });

  test("unconfined, neither bypasses permissions nor turns off the user's own sandbox", () => {
    const { args, env } = commandOf(claudeCode, { confined: false });
    expect(valueOf(args, "--permission-mode")).toBe("acceptEdits");
    expect(JSON.parse(valueOf(args, "--settings"))).not.toHaveProperty("sandbox");
    expect(env).not.toHaveProperty("IS_SANDBOX");
  });
});

describe("login", () => {
  const keys = {
    ANTHROPIC_API_KEY: "a",
    AWS_SECRET_ACCESS_KEY: "b",
    GOOGLE_APPLICATION_CREDENTIALS: "/c",
    NPM_TOKEN: "d",
  };
  const login = (env, files) => claudeCode.login({ HOME: homeWith(files), ...keys, ...env });

  test.each([
    [{}, []],
    [{ CLAUDE_CODE_USE_BEDROCK: "0" }, []],
    [{ CLAUDE_CODE_USE_BEDROCK: "1" }, ["AWS_SECRET_ACCESS_KEY"]],
    [{ CLAUDE_CODE_USE_BEDROCK: "1", AWS_BEARER_TOKEN_BEDROCK: "e" }, ["AWS_BEARER_TOKEN_BEDROCK"]],
    [{ CLAUDE_CODE_USE_VERTEX: "true" }, ["GOOGLE_APPLICATION_CREDENTIALS"]],
  ])("with %j, the cloud's keys are %j", (env, cloud) => {
    expect(login(env)).toEqual(["ANTHROPIC_API_KEY", ...cloud]);
  });

  test("finds the switch in the user's settings, and survives broken ones", () => {
    const settings = '{"env":{"CLAUDE_CODE_USE_BEDROCK":"1"}}';
    expect(login({}, { ".claude/settings.json": settings })).toContain("AWS_SECRET_ACCESS_KEY");
    expect(login({}, { ".claude/settings.json": "{" })).toEqual(["ANTHROPIC_API_KEY"]);
  });
});

describe("home", () => {
  test("CLAUDE_CONFIG_DIR moves everything, .claude.json included", () => {
    const { state, settings, credentials } = claudeCode.home("/home/dev", { CLAUDE_CONFIG_DIR: "/moved" });
    const files = [...settings.map((setting) => setting.path), ...credentials];
    expect(state).toEqual(["/moved"]);
    expect(files).toContain("/moved/.claude.json");
    expect(files.filter((file) => path.dirname(file) !== "/moved")).toEqual([]);
  });

  test("a script beside the settings is a setting, and the history is not", () => {
    const home = homeWith({ ".claude/statusline.sh": "", ".claude/history.jsonl": "" });
    const names = claudeCode.home(home, {}).settings.map((setting) => path.basename(setting.path));
    expect(names).toContain("statusline.sh");
    expect(names).not.toContain("history.jsonl");
  });

  test("more projects take no more rules", () => {
    const rules = (projects) => {
      const files = projects.map((name) => [`.claude/projects/${name}/memory/MEMORY.md`, ""]);
      return claudeCode.guardHistory({ workspace: "/ws", env: { HOME: homeWith(Object.fromEntries(files)) } });
    };
    expect(rules(["-one", "-two", "-three"])).toHaveLength(rules([]).length);
  });
});

test("markers are what a running copy sets, not what a user configures", () => {
  const set = ["CLAUDECODE", "CLAUDE_EFFORT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_MESSAGING_TOKEN"];
  const configured = ["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_OAUTH_TOKEN"];
  expect([...set, ...configured].filter((name) => claudeCode.markers.test(name))).toEqual(set);
});
