import fs from "node:fs";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { USAGE } from "./model.ts";
import { FIX, succeeds, TASK, tokensOf } from "./script.ts";
import { TOOLS } from "./tools.ts";
import { newUser } from "./user.ts";

describe.each(TOOLS.filter((tool) => tool.reportsAsItGoes))("$name", (tool) => {
  const task = [...TASK, "--tool", tool.name];

  test("is stopped in a loop by its budget, and goes on from its work with a new one", async () => {
    const user = await newUser();
    const model = user.models[tool.name];
    const loop = Array.from({ length: 200 }, (_, round) => `echo round ${round}`);
    model.answers.push(succeeds(FIX, ...loop), succeeds());

    const stopped = await user.run("escalate", ...task, "--budget", "0.02");
    const served = model.replies;
    // Less than the conversation has cost so far.
    const resumed = await user.run("approve", "--session", stopped.session, "Stop there", "--budget", "0.015");

    expect(stopped).toMatchObject({ reasons: [{ code: "budget_exceeded" }], changes: { files: ["greeting.txt"] } });
    expect(stopped.usage.cost_usd).toBeGreaterThanOrEqual(0.02);
    expect(served).toBeLessThan(loop.length);
    expect(model.turns[1].before.map(({ text }) => text).join()).toContain("echo round 0");
    expect(resumed.usage.input_tokens - stopped.usage.input_tokens).toBe(2 * USAGE.input);
  });

  test("has usage when it is killed, which a follow-up neither loses nor counts twice", async () => {
    const user = await newUser();
    const model = user.models[tool.name];
    const waiting = path.join(user.temp, "waiting");
    model.answers.push(succeeds(FIX, "true", `touch '${waiting}'; tail -f /dev/null`), succeeds());
    const { stdout: id } = await user.csa("run", ...task, "--detach");
    await vi.waitUntil(() => fs.existsSync(waiting), { timeout: 100_000 });

    await user.csa("session", "kill", id);
    const killed = JSON.parse((await user.csa("session", "wait", id, "--json")).stdout);
    const resumed = await user.run("approve", "--session", id, "Stop there");

    expect(killed.reasons).toMatchObject([{ code: "cancelled" }]);
    // The request whose command was running may be missing.
    expect([2 * USAGE.input, 3 * USAGE.input]).toContain(killed.usage.input_tokens);
    expect(resumed.usage.input_tokens - killed.usage.input_tokens).toBe(2 * USAGE.input);
  });
});

test.each(TOOLS.filter((tool) => !tool.reportsAsItGoes))(
  "$name gets no retry once its tokens, at the user's price, have spent the budget",
  async (tool) => {
    const user = await newUser({ config: `[tools.${tool.name}]\nprice = { input = 1000, output = 0 }` });
    const model = user.models[tool.name];
    model.answers.push(succeeds("echo hullo > greeting.txt"));

    const session = await user.run("escalate", ...TASK, "--tool", tool.name, "--budget", "2");

    expect(session).toMatchObject({
      reasons: [{ code: "budget_exceeded" }, { code: "check_failed" }],
      changes: { files: ["greeting.txt"] },
      usage: { ...tokensOf(model), cost_usd: 3 },
    });
  },
);
