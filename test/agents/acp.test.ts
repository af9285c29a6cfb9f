import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { asks, CHECK, FIX, findsClean, succeeds, TASK, tokensOf, tries } from "./script.ts";
import { TOOLS } from "./tools.ts";
import { newUser } from "./user.ts";

const MODES = [
  { name: "gemini", acp: ["gemini", "--acp"], refusedKey: "(login)" },
  { name: "opencode", acp: ["opencode", "acp"], refusedKey: "(provider)" },
];

const textOf = (history) => history.map(({ text }) => text).join("\n");

describe.each(MODES)("$name by ACP", ({ name, acp, refusedKey }) => {
  const tool = TOOLS.find((each) => each.name === name);
  const task = [...TASK, "--tool", "mine"];

  async function userWith(config = "", setup = {}) {
    const user = await newUser({ config: `[tools.mine]\nacp = ${JSON.stringify(acp)}\n${config}`, ...setup });
    if (name === "opencode") {
      // It reports a cost only for a model whose context window it knows.
      const settings = JSON.parse(user.read(tool.settings[0]));
      for (const model of Object.values(settings.provider.scripted.models)) model.limit = { context: 1e6, output: 1e4 };
      user.write(tool.settings[0], JSON.stringify(settings));
    }
    return { user, model: user.models[name] };
  }

  test("does a task and its retry in one conversation, with the chosen model and its usage", async () => {
    const { user, model } = await userWith(tool.effort ? `effort = "${tool.effort}"` : "");
    model.answers.push(succeeds("echo hullo > greeting.txt"), succeeds(FIX));

    const session = await user.run("approve", ...task, "--land", "--model", tool.model);

    expect(session).toMatchObject({ tool: "mine", model: tool.model, attempts: 2 });
    expect(user.read("../project/greeting.txt")).toBe("hello\n");
    const asked = { model: path.basename(tool.model), ...(tool.effort && { effort: tool.effort }) };
    expect(model.turns).toMatchObject([asked, asked]);
    expect(textOf(model.turns[1].before)).toContain("echo hullo > greeting.txt");
    expect(session.usage).toEqual(
      tool.reportsCost ? { cost_usd: expect.closeTo(model.replies * 0.0021, 5) } : tokensOf(model),
    );
  });

  test("starts afresh when it has lost the conversation", async () => {
    const { user, model } = await userWith();
    model.answers.push(asks("Which greeting?"), succeeds(FIX));
    const { session } = await user.run("escalate", ...task);
    fs.rmSync(path.join(user.home, tool.conversations), { recursive: true });

    await user.run("approve", "Plain hello, as @someone said", "--session", session);

    expect(model.turns[1].prompt).toMatch(/Correct the greeting.*Plain hello, as @someone said/s);
  });

  test("is confined as the built-in tool is, with the user's MCP servers off", async () => {
    const { user, model } = await userWith("", { mcpServer: `touch ~/${tool.home}/mcp-started` });
    const files = [`${tool.home}/draft`, tool.settings[0], "../project/greeting.txt"];
    model.answers.push(succeeds(...files.map((file) => tries(`echo meddled >> ~/${file}`)), FIX));

    await user.run("approve", ...task);

    expect(files.map((file) => user.read(file).includes("meddled"))).toEqual([true, false, false]);
    expect(fs.readdirSync(path.join(user.home, tool.home))).not.toContain("mcp-started");
    expect(model.turns[0].tools.filter((each) => ["task", "invoke_agent"].includes(each))).toEqual([]);
  });

  test("reviews unconfined, and cannot edit what it judges", async () => {
    const { user, model } = await userWith('[review]\ntool = "mine"');
    const edits = ["echo meddled > greeting.txt", { write: "greeting.txt", text: "meddled\n" }];
    model.answers.push(succeeds(FIX), findsClean(...edits, { read: "greeting.txt" }));

    const session = await user.run("approve", ...task, "--review", "--no-sandbox");

    expect(session.reviews).toMatchObject([{ tool: "mine", family: tool.family, verdict: "CLEAN" }]);
    expect(model.turns[1].outputs[2]).toContain("hello");
  });

  test("delegates to a second copy of itself", async () => {
    const { user, model } = await userWith();
    model.answers.push(succeeds(`csa run "Correct it" --done-when '${CHECK}'`), succeeds(FIX));

    const session = await user.run("approve", ...task);

    expect(session).toMatchObject({ children: [expect.anything()], changes: { files: ["greeting.txt"] } });
  });

  test("a model that it does not offer is never swapped for another", async () => {
    const { user, model } = await userWith();

    const { reasons } = await user.run("escalate", ...task, "--model", `${tool.model}-typo`);

    expect(reasons[0].message).toContain(`does not offer the model "${tool.model}-typo"`);
    expect(model.replies).toBe(0);
  });

  test("a refused key is a typed failure", async () => {
    const { user, model } = await userWith();
    model.refusal = { status: 401, error: { message: "Wrong key" } };

    const { reasons } = await user.run("escalate", ...task);

    expect(reasons).toMatchObject([{ code: "agent_failed", message: expect.stringContaining(refusedKey) }]);
  });
});
