import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { asks, CHECK, FIX, succeeds, TASK, tokensOf } from "./script.ts";
import { TOOLS } from "./tools.ts";
import { newUser } from "./user.ts";

const textOf = (history) => history.map(({ text }) => text).join("\n");

describe.each(TOOLS)("$name", (tool) => {
  const task = [...TASK, "--tool", tool.name];
  const modelId = path.basename(tool.model);

  test("does a task, which is approved and lands, with its usage", async () => {
    const user = await newUser();
    const model = user.models[tool.name];
    model.answers.push(succeeds(`${FIX} && git commit -qam "Spell it right" && echo committed`));

    const session = await user.run("approve", ...task, "--land", "--model", tool.model);

    expect(session).toMatchObject({
      tool: tool.name,
      model: tool.model,
      attempts: 1,
      confinement: expect.not.stringMatching("none"),
    });
    expect(user.read("../project/greeting.txt")).toBe("hello\n");
    expect(model.turns).toMatchObject([{ model: modelId, key: `key-for-${tool.name}` }]);
    expect(model.turns[0].outputs[0]).toContain("committed");
    expect(session.usage).toMatchObject({ input_tokens: 3000, cached_tokens: 600, output_tokens: 150 });
    expect(session.usage.cost_usd > 0).toBe(tool.reportsCost);
  });

  test("a retry continues the conversation with the exact failure, at the configured model and effort", async () => {
    const user = await newUser({ config: `[tools.${tool.name}]\nmodel = "${tool.model}"\neffort = "xhigh"` });
    const model = user.models[tool.name];
    model.answers.push(succeeds(FIX), succeeds("echo hullo > greeting.txt"), succeeds(FIX));
    const noisy = [
      "Correct the greeting",
      "--done-when",
      "`echo hello | diff - greeting.txt` exits 0",
      "--tool",
      tool.name,
    ];

    const single = await user.run("approve", ...noisy);
    const retried = await user.run("approve", ...noisy);

    const [, first, second] = model.turns;
    expect(retried.attempts).toBe(2);
    expect(first.before.filter(({ from }) => from === "assistant")).toEqual([]);
    expect(textOf(second.before)).toContain("echo hullo > greeting.txt");
    expect(second.prompt).toContain("> hullo");
    for (const turn of [first, second]) expect([turn.model, turn.effort]).toEqual([modelId, tool.effort]);
    expect(Object.keys(retried.usage)).toEqual(Object.keys(single.usage));
    for (const [figure, once] of Object.entries(single.usage)) expect(retried.usage[figure]).toBeCloseTo(2 * once, 5);
  });

  test("asks a question, and gets the answer in the same conversation", async () => {
    const user = await newUser();
    const model = user.models[tool.name];
    model.answers.push(asks("In which language?"), succeeds(FIX));

    const asked = await user.run("escalate", ...task);
    const answered = await user.run("approve", "--session", asked.session, "In English, please");

    expect(asked.questions).toEqual(["In which language?"]);
    expect(answered).toMatchObject({ session: asked.session, usage: tokensOf(model) });
    expect(textOf(model.turns[1].before)).toContain("In which language?");
    expect(model.turns[1].prompt).toContain("In English, please");
  });

  test("starts afresh, with the whole task, when it has forgotten the conversation", async () => {
    const user = await newUser();
    const model = user.models[tool.name];
    model.answers.push(asks("In which language?"), succeeds(FIX));
    const asked = await user.run("escalate", ...task);
    fs.rmSync(path.join(user.home, tool.conversations), { recursive: true });

    const answered = await user.run("approve", "--session", asked.session, "In English, please");

    const { before, prompt } = model.turns[1];
    expect(before.filter(({ from }) => from === "assistant")).toEqual([]);
    expect(prompt).toContain("Correct the greeting");
    expect(prompt).toContain("In English, please");
    expect(answered.usage).toMatchObject(tokensOf(model));
  });

  test("goes on in another workspace when its own is taken", async () => {
    const user = await newUser();
    const model = user.models[tool.name];
    model.answers.push({ ...asks("In which language?"), run: ['echo "<$PWD>"'] }, succeeds(FIX));
    const asked = await user.run("escalate", ...task);
    const [, first] = /<(\/.*)>/.exec(model.turns[0].outputs[0]);
    user.write(path.join(first, "../../reserved"), "another-session");

    const answered = await user.run("approve", "--session", asked.session, "In English, please");

    const { before, prompt } = model.turns[1];
    expect(textOf(before) + prompt).toContain("Correct the greeting");
    expect(user.read(path.join(first, "greeting.txt"))).toBe("helo\n");
    expect(answered.usage).toMatchObject(tokensOf(model));
  });

  test("out of quota, hands over to the tier's next tool", async () => {
    const next = TOOLS.find((other) => other !== tool);
    const user = await newUser({ config: `[tiers]\ndeep = [{ tool = "${tool.name}" }, { tool = "${next.name}" }]` });
    const error = { type: "rate_limit_error", message: "Slow down" };
    user.models[tool.name].refusal = { status: 429, headers: { "retry-after-ms": "1" }, error };
    user.models[next.name].answers.push(succeeds(FIX));

    const session = await user.run("approve", ...TASK, "--tier", "deep", "--attempts", "1");

    expect(session).toMatchObject({ tool: next.name, notes: [`${next.name} took over from ${tool.name} (quota).`] });
  });

  test.each([
    ["confined", []],
    ["unconfined", ["--no-sandbox"]],
  ])("delegates to Layer 2 from its shell, %s", async (_, flags) => {
    const user = await newUser();
    const model = user.models[tool.name];
    const delegate = `csa run 'Mend the typo' --done-when '${CHECK}' --tool ${tool.name}`;
    model.answers.push(succeeds(delegate, "cat greeting.txt"), succeeds(FIX, 'echo "depth $CSA_DEPTH"'));

    const session = await user.run("approve", ...task, ...flags);

    const [parent, child] = model.turns;
    expect(child.prompt).toContain("Mend the typo");
    expect(child.outputs[1]).toContain("depth 2");
    expect(parent.outputs[0]).toMatch(/approve/i);
    expect(parent.outputs[1]).toContain("hello");
    expect(session).toMatchObject({
      children: [expect.any(String)],
      changes: { files: ["greeting.txt"] },
      usage: tokensOf(model),
    });
  });

  test("keeps its conversations where the user has moved its folder", async () => {
    const user = await newUser();
    const [usual, moved] = [tool.home, "moved"].map((name) => path.join(user.home, name));
    fs.mkdirSync(usual, { recursive: true });
    fs.mkdirSync(moved);
    fs.renameSync(usual, path.join(moved, tool.movedHome ?? ""));
    user.env[tool.homeVariable] = moved;
    const model = user.models[tool.name];
    model.answers.push(succeeds("echo hullo > greeting.txt"), succeeds(FIX));

    await user.run("approve", ...task);

    expect(textOf(model.turns[1].before)).toContain("echo hullo");
    expect(fs.existsSync(usual)).toBe(false);
  });

  test("not logged in, escalates with advice", async () => {
    const user = await newUser();
    delete user.env[tool.keyVariable];

    const session = await user.run("escalate", ...task);

    expect(session.reasons).toEqual([{ code: "agent_failed", message: expect.stringContaining(tool.loginCommand) }]);
    expect(session.attempts).toBe(1);
  });
});
