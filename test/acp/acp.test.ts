import fs from "node:fs";
import path from "node:path";
import { describe, expect } from "vitest";
import { CSA, MENDED, TASK, test } from "../support/project.ts";

const AGENT = path.join(import.meta.dirname, "fixtures/acp-agent.js");
const SECOND_TIME = '[ "$CSA_ATTEMPT" = 1 ] && say success || finish';
const MILLION = { totalTokens: 1e6, inputTokens: 1e6, outputTokens: 0 };
const PRICE = { input: 1, output: 5 };

/** A project whose tool `acme` speaks ACP. `settings` go in that tool's table. */
async function withAcp(project, script, { settings, config, ...traits } = {}) {
  const p = await project({ config });
  const [file] = p.agent("acme", script).command;
  const acp = ["node", AGENT, JSON.stringify({ script: file, notes: p.notes, ...traits })];
  const run = { ...p.config.run, tool: "acme", ...config?.run };
  p.configure({ ...p.config, run, tools: { ...p.config.tools, acme: { acp, ...settings } } });
  return p;
}

const noted = (p, name) => (p.note(name)?.split("\n") ?? []).map((line) => JSON.parse(line));

test("an ACP agent does the work and reviews it, and its output is logged", async ({ project }) => {
  const script = '[ "$CSA_JOB" = review ] && pass || finish';
  const p = await withAcp(project, script, { config: { review: { tool: "acme" } } });
  const result = await p.run(TASK, "--review", "--land");
  expect(result).toMatchObject({ outcome: "approve", tool: "acme", reviews: [{ tool: "acme", verdict: "CLEAN" }] });
  expect(result.usage).toEqual({});
  expect(p.read("lib/double.sh")).toBe(MENDED);
  expect((await p.csa("session", "logs", "--raw", result.session)).stdout).toContain("agent_message_chunk");
});

test("command together with acp is refused, even from two files", async ({ project }) => {
  const p = await withAcp(project, "finish");
  p.write("csa.toml", '[tools.acme]\ncommand = ["true"]\n');
  expect(await p.csa("run", TASK)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("[tools.acme] has both command and acp"),
  });
});

test("the SDK is in no bundle that loads at start-up", () => {
  const dist = path.join(CSA, "../../dist");
  const holdsSdk = (name) => fs.readFileSync(path.join(dist, name), "utf8").includes("session/request_permission");
  expect(fs.readdirSync(dist).filter((name) => name.endsWith(".cjs") && holdsSdk(name))).toEqual(["acp.cjs"]);
});

describe("conversations", () => {
  test.for(["load", "resume"])("a retry goes on by session/%s, with only the failure", async (resumes, { project }) => {
    const p = await withAcp(project, SECOND_TIME, { resumes });
    expect(await p.run()).toMatchObject({ outcome: "approve", attempts: 2 });
    expect(noted(p, "calls").slice(3)).toEqual(["initialize", `session/${resumes}`, "session/prompt"]);
    expect(p.prompt("work", 2)).toContain("double 5 gave 7");
    expect(p.prompt("work", 2)).not.toContain("should double its argument");
  });

  test("an agent that cannot resume gets the packet and the follow-ups again", async ({ project }) => {
    const p = await withAcp(project, 'told "By two" && finish || ask "By what?"');
    const { session } = await p.run();
    expect(await p.run("By two", "--session", session)).toMatchObject({ outcome: "approve", attempts: 2 });
    expect(p.prompt("work", 2)).toContain("should double its argument");
  });

  test("a forgotten session starts afresh", async ({ project }) => {
    const script = 'told "By two" && finish || ask "By what?"; rm "$NOTES"/session-*';
    const p = await withAcp(project, script, { resumes: "load" });
    const { session } = await p.run();
    const { stdout, exitCode } = await p.csa("run", "By two", "--session", session);
    expect({ stdout, exitCode }).toEqual({ stdout: expect.stringContaining("had forgotten"), exitCode: 0 });
    expect(p.prompt("work", 3)).toContain("should double its argument");
  });

  test("a session is not resumed in another workspace", async ({ project }) => {
    const script = 'if told "By two"; then finish; elif told Occupy; then hold; else ask "By what?"; fi';
    const p = await withAcp(project, script, { resumes: "resume" });
    const { session } = await p.run();
    await p.detach("Occupy the workspace");
    await p.untilHeld();
    expect(await p.run("By two", "--session", session)).toMatchObject({ outcome: "approve" });
    expect(noted(p, "calls")).not.toContain("session/resume");
  });
});

describe("model and effort", () => {
  test.for([
    ["options", { model: "large", effort: "high" }],
    ["models", { model: "large" }],
  ])("are chosen among its %s, again after resuming", async ([offers, settings], { project }) => {
    const p = await withAcp(project, SECOND_TIME, { offers, settings, resumes: "load" });
    expect(await p.run()).toMatchObject({ outcome: "approve", model: "large" });
    expect(noted(p, "chosen")).toMatchObject([settings, settings]);
  });

  test.for([
    ["options", { model: "huge" }, 'does not offer the model "huge", only small, large'],
    ["models", { model: "huge" }, 'does not offer the model "huge", only small, large'],
    ["and ignores", { model: "large" }, 'Asked for the model "large", it chose "small"'],
    ["options", { effort: "high" }, "offers no choice of effort"],
    [undefined, { model: "large" }, "offers no choice of model"],
  ])("with %s, %j fails before any work", async ([offers, settings, why], { project }) => {
    const p = await withAcp(project, "finish", { offers, settings });
    expect(await p.run()).toMatchObject({ outcome: "escalate agent_failed", why: expect.stringContaining(why) });
    expect(p.started()).toBe(0);
  });
});

describe("requests", () => {
  const asks = [
    { kind: "read", file: "/etc/hosts" },
    { kind: "edit", file: "SESSION/result.toml" },
    { kind: "edit", file: "lib/double.sh" },
    { kind: "execute" },
    { kind: "edit", file: "SESSION/../outside" },
    { kind: "switch_mode" },
  ];
  const answers = (allowed) => asks.map((_, index) => (index < allowed ? "allow_once" : "reject_once"));

  test("in the sandbox everything is allowed, but never for always", async ({ project, sandbox }) => {
    const p = await withAcp(project, "finish", { asks: [...asks, { kind: "edit", options: ["allow_always"] }] });
    expect(await p.run()).toMatchObject({ outcome: "approve", confinement: sandbox });
    expect(noted(p, "answers")).toEqual([...answers(asks.length), "cancelled"]);
  });

  test("without it an author may edit its own folders, and a reviewer only its report", async ({ project }) => {
    const script = '[ "$CSA_JOB" = review ] && pass || finish';
    const p = await withAcp(project, script, { asks, config: { review: { tool: "acme" } } });
    expect(await p.run(TASK, "--review", "--no-sandbox")).toMatchObject({ outcome: "approve" });
    expect(noted(p, "answers")).toEqual([...answers(4), ...answers(2)]);
  });

  test("the supervisor touches no file and runs no command for an agent", async ({ project }) => {
    const p = await withAcp(project, "finish");
    const file = path.join(p.root, "notes.txt");
    const [node, agent, traits] = p.config.tools.acme.acp;
    const requests = [
      ["fs/read_text_file", { path: file }],
      ["fs/write_text_file", { path: file, content: "" }],
      ["terminal/create", { command: "rm", args: [file] }],
    ];
    const acp = [node, agent, JSON.stringify({ ...JSON.parse(traits), requests })];
    p.configure({ ...p.config, tools: { acme: { acp } } });
    expect(await p.run()).toMatchObject({ outcome: "approve" });
    expect(noted(p, "answers")).toEqual([-32601, -32601, -32601]);
    await p.expectUntouched();
  });

  test("an oversized one is refused, not left waiting", async ({ project }) => {
    const p = await withAcp(project, "finish", { asks: [{ kind: "edit", bytes: 5e6 }] });
    expect(await p.run()).toMatchObject({ outcome: "approve" });
    expect(noted(p, "answers")).toEqual([-32602]);
  });
});

describe("usage", () => {
  const tokens = { inputTokens: 100, outputTokens: 10, cachedReadTokens: 30, thoughtTokens: 5 };

  test.for([
    ["inside", 110, 200],
    ["beside", 145, 260],
  ])(
    "tokens add up with the cache %s the input, and cost is a running total",
    async ([, totalTokens, input], { project }) => {
      const p = await withAcp(project, SECOND_TIME, { resumes: "load", cost: 0.25, usage: { ...tokens, totalTokens } });
      expect((await p.run()).usage).toEqual({
        input_tokens: input,
        cached_tokens: 60,
        output_tokens: 30,
        cost_usd: 0.5,
      });
    },
  );

  test("a budget needs a price, which stands in for a cost that is not in dollars", async ({ project }) => {
    const p = await withAcp(project, "say success", { usage: MILLION, cost: 70, currency: "credits" });
    expect(await p.csa("run", TASK, "--budget", "1")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("price"),
    });
    p.write("csa.toml", "[tools.acme]\nprice = { input = 1, output = 5 }\n");
    expect(await p.run(TASK, "--budget", "1")).toMatchObject({
      outcome: "escalate budget_exceeded check_failed",
      usage: { cost_usd: 1 },
    });
  });

  test("a turn is cancelled when its cost passes the budget", async ({ project }) => {
    const p = await withAcp(project, "sleep $FOREVER", { cost: 3, settings: { price: PRICE } });
    expect(await p.run(TASK, "--budget", "2")).toMatchObject({
      outcome: "escalate budget_exceeded",
      usage: { cost_usd: 3 },
    });
    expect(noted(p, "calls")).toContain("session/cancel");
  });

  test("under a budget, an agent that reported nothing is not started again", async ({ project }) => {
    const p = await withAcp(project, SECOND_TIME, { settings: { price: PRICE } });
    expect(await p.run(TASK, "--budget", "2")).toMatchObject({
      outcome: "escalate agent_failed",
      why: expect.stringContaining("the budget cannot be kept to"),
    });
    expect(p.started()).toBe(1);
  });
});

describe("failures", () => {
  const refuses = (method, ...error) => ({ errors: { [method]: error } });

  test.for([
    [/\(login\).*No key.*`env` under \[tools.acme\]/, refuses("session/new", -32000, "No key")],
    [/\(quota\).*Slow down/, refuses("session/prompt", 429, "Slow down")],
    [/\(provider\)/, refuses("session/prompt", -32004, "Busy")],
    [
      /acme failed and left no report. 401 quota: log in/,
      refuses("session/prompt", -32603, "401 quota", { details: "log in" }),
    ],
    [/\(context\)/, { stop: "max_tokens" }],
    [/refused to go on/, { stop: "refusal" }],
    [/version 7 of the protocol/, { version: 7 }],
    [/sessionId is missing/, { nameless: true }],
  ])("are typed by the protocol: %s", async ([why, traits], { project }) => {
    const p = await withAcp(project, "", traits);
    expect(await p.run()).toMatchObject({ outcome: "escalate agent_failed", why: expect.stringMatching(why) });
  });

  test("a failed login moves to the tier's next tool", async ({ project }) => {
    const config = { tiers: { any: [{ tool: "acme" }, { tool: "author" }] } };
    const p = await withAcp(project, "", { config, ...refuses("session/new", -32000, "No key") });
    expect(await p.run(TASK, "--tier", "any")).toMatchObject({ outcome: "approve", tool: "author" });
  });

  test("what the agent says is no failure", async ({ project }) => {
    const p = await withAcp(project, "");
    expect(await p.run()).toMatchObject({ outcome: "reject report_missing" });
  });

  test("a crash keeps the work, and counts for nothing after a report", async ({ project }) => {
    const p = await withAcp(
      project,
      'mend; told Again && say success; echo "Out of luck" >&2; kill -9 $AGENT; sleep $FOREVER',
    );
    const { session, ...result } = await p.run();
    expect(result).toMatchObject({
      outcome: "escalate agent_failed",
      why: expect.stringContaining("Out of luck"),
      changes: { files: ["lib/double.sh"] },
    });
    expect(await p.run("Again", "--session", session)).toMatchObject({ outcome: "approve" });
    expect(p.sleepers()).toEqual([]);
  });

  test("a program that does not speak the protocol fails with its output", async ({ project }) => {
    const p = await withAcp(project, "", { settings: { acp: ["echo", "Usage: acme --acp"] } });
    expect(await p.run()).toMatchObject({
      outcome: "escalate agent_failed",
      why: expect.stringContaining("It exited 0. Its output ends: Usage: acme --acp"),
    });
  });
});

describe("processes", () => {
  test("an agent that outlives its turn is ended, with what it started", async ({ project }) => {
    const p = await withAcp(project, `sleep $FOREVER & ${SECOND_TIME}`, { stubborn: true });
    expect(await p.run()).toMatchObject({ outcome: "approve", attempts: 2 });
    expect(p.sleepers()).toEqual([]);
  });

  test("kill cancels the turn, and ends an agent that ignores that", async ({ project }) => {
    const p = await withAcp(project, "mend; sleep $FOREVER & hold", { stubborn: true });
    const session = await p.detach();
    await p.untilHeld();
    await p.csa("session", "kill", session);
    expect(await p.json("session", "wait", session)).toMatchObject({
      outcome: "escalate cancelled",
      changes: { files: ["lib/double.sh"] },
    });
    expect(noted(p, "calls")).toContain("session/cancel");
    expect(p.sleepers()).toEqual([]);
  });

  test("the timeout ends a program that never answers", async ({ project }) => {
    const p = await withAcp(project, "");
    p.configure({ ...p.config, tools: { acme: { acp: ["sleep", p.forever] } } });
    expect(await p.run(TASK, "--timeout", "1")).toMatchObject({ outcome: "escalate timeout" });
    expect(p.sleepers()).toEqual([]);
  });

  test("garbage and a 1 GB line are passed over, in bounded memory", async ({ project, skip }) => {
    skip(process.platform !== "linux", "reads /proc");
    const garbage = `echo Welcome; echo '{"half":'; echo '[1]'; echo '{"jsonrpc":"2.0","id":99}'; echo '{"jsonrpc":2}'`;
    const p = await withAcp(project, `${garbage}; printf '{"a":"'; head -c 1000000000 /dev/zero; echo; hold; finish`);
    const session = await p.detach();
    await p.untilHeld();
    const { pid } = await p.json("session", "result", session);
    const peakKilobytes = Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
    p.release();
    expect(await p.json("session", "wait", session)).toMatchObject({ outcome: "approve" });
    expect(peakKilobytes).toBeLessThan(400_000);
  });

  test("an agent that sends requests and never reads is ended", async ({ project }) => {
    const flood = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "x".repeat(1000) });
    const p = await withAcp(project, "", { settings: { acp: ["yes", flood] } });
    expect(await p.run()).toMatchObject({
      outcome: "escalate agent_failed",
      why: expect.stringContaining("faster than"),
    });
  });
});

test("a program that is a built-in tool has that tool's folder and login", async ({ project, sandbox }) => {
  const script = `echo "$ANTHROPIC_API_KEY" | note key; touch ~/.claude/state ~/elsewhere; echo x > ~/.claude/CLAUDE.md; finish`;
  const p = await withAcp(project, script);
  const program = p.write("../bin/claude", '#!/bin/sh\nexec "$@"\n');
  p.configure({ ...p.config, tools: { acme: { acp: [program, ...p.config.tools.acme.acp] } } });
  p.env.ANTHROPIC_API_KEY = "a dummy";
  expect(await p.run()).toMatchObject({ outcome: "approve", confinement: sandbox });
  expect(p.note("key")).toBe("a dummy");
  expect(["state", "CLAUDE.md", "../elsewhere"].map((name) => p.read(`../home/.claude/${name}`))).toEqual([
    "",
    "",
    undefined,
  ]);
});
