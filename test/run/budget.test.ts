import fs from "node:fs";
import { expect } from "vitest";
import { secondsOf } from "../../src/contracts/duration.ts";
import { TASK, test } from "../support/project.ts";

/** Each attempt uses a million tokens, which cost a dollar. Like the real one, it reports the conversation's total. */
async function withCodex(project, script, { priced = true, ...options } = {}) {
  const tools = priced ? { codex: { price: { input: 1, output: 5 } } } : {};
  const p = await project({
    ...options,
    config: { ...options.config, run: { tool: "codex", ...options.config?.run }, tools },
  });
  const events = `echo '{"type":"thread.started","thread_id":"t"}'
    echo '{"type":"turn.completed","usage":{"input_tokens":'$CSA_ATTEMPT'000000,"output_tokens":0}}'`;
  fs.symlinkSync(p.agent("codex", `${script}\n${events}`).command[0], `${p.top}/bin/codex`);
  return p;
}

test("no attempt starts once the budget is spent, and a follow-up has its own", async ({ project }) => {
  const p = await withCodex(project, "echo $CSA_ATTEMPT > lib/try; told Multiply && mend; say success");
  const { session, ...result } = await p.run(TASK, "--budget", "1.5", "--attempts", "9");
  expect(result).toMatchObject({
    outcome: "escalate budget_exceeded check_failed",
    usage: { input_tokens: 2_000_000, cost_usd: 2 },
    changes: { files: ["lib/try"] },
    next: expect.stringMatching(/^csa run --session .* --budget 1.5$/),
  });
  expect(await p.run("Multiply", "--session", session, "--budget", "1.5")).toMatchObject({
    outcome: "approve",
    usage: { cost_usd: 3 },
  });
});

test("children and reviewers spend from the same budget", async ({ project }) => {
  const script =
    'if [ "$CSA_JOB" = review ]; then pass; elif [ "$CSA_DEPTH" = 1 ]; then csa run Help; say success; else finish; fi';
  const p = await withCodex(project, script, { config: { review: { tool: "codex" } } });
  expect(await p.run(TASK, "--review", "--budget", "2")).toMatchObject({
    outcome: "escalate budget_exceeded",
    usage: { cost_usd: 2 },
  });
  expect(p.started("review")).toBe(0);
  expect(await p.run(TASK, "--review", "--budget", "2.5")).toMatchObject({
    outcome: "approve",
    usage: { cost_usd: 3 },
  });
});

test("a budget that could not be kept to is refused, and no price is guessed", async ({ project }) => {
  const p = await withCodex(project, "finish", { priced: false });
  expect(await p.csa("run", TASK, "--budget", "5")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/price.*\[tools.codex\]/),
  });
  expect((await p.csa("run", TASK, "--budget", "5", "--tool", "author")).exitCode).toBe(2);
  expect((await p.run()).usage).toEqual({ input_tokens: 1_000_000, output_tokens: 0 });
});

test.for([
  ["a child", { author: 'mend; [ "$CSA_DEPTH" = 1 ] && csa run Help || sleep $FOREVER' }],
  ["a reviewer", { reviewer: "sleep $FOREVER" }],
])("the deadline ends %s too, and the work is kept", async ([, options], { project }) => {
  const p = await project(options);
  const result = await p.run(TASK, "--review", "--deadline", "5s");
  expect(result).toMatchObject({
    outcome: "escalate timeout",
    why: expect.stringContaining("deadline"),
    changes: { files: ["lib/double.sh"] },
  });
  expect(p.sleepers()).toEqual([]);
});

test("durations are read as people write them, and never guessed", () => {
  expect(["90", 90, "90s", "1.5m", "1M 30S", "1min30s"].map(secondsOf)).toEqual([90, 90, 90, 90, 90, 90]);
  expect(["4h", "1d2h"].map(secondsOf)).toEqual([14_400, 93_600]);
  expect(["", "soon", "0", "-1h", "1h30", "1.2.3s", "5ms", "30d"].filter(secondsOf)).toEqual([]);
});
