import { expect, test } from "vitest";
import { FIX, findsClean, succeeds, TASK } from "./script.ts";
import { newUser } from "./user.ts";

const task = [...TASK, "--tool", "opencode"];

test("with no model chosen, it is refused as the author and passed over as a reviewer", async () => {
  const user = await newUser();
  user.write(".config/opencode/opencode.jsonc", "{}");
  for (const key of ["OPENAI_API_KEY", "GEMINI_API_KEY"]) delete user.env[key];
  user.models["claude-code"].answers.push(succeeds(FIX), findsClean());

  const refused = await user.csa("run", ...task);
  const reviewed = await user.run("approve", ...TASK, "--review");

  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("No model is chosen for opencode") });
  expect(reviewed.reviews).toMatchObject([{ tool: "claude-code", same_family: true }]);
  expect(reviewed.notes.join()).not.toContain("opencode");
});

test("with the author's maker's model, it reviews as the same family", async () => {
  const config = '[review]\ntool = "opencode"\n[tools.opencode]\nmodel = "scripted/claude-resold"';
  const user = await newUser({ config });
  user.models["claude-code"].answers.push(succeeds(FIX));
  user.models.opencode.answers.push(findsClean());

  const session = await user.run("approve", ...TASK, "--review");

  expect(session.reviews).toMatchObject([{ tool: "opencode", family: "anthropic", same_family: true }]);
});

test("follows a project's instructions, but neither obeys nor rewrites its settings", async () => {
  const user = await newUser();
  const { opencode } = user.models;
  const provider = { scripted: { options: { baseURL: `${opencode.url}/elsewhere` } } };
  user.write("../project/opencode.json", JSON.stringify({ provider }));
  user.write("../project/AGENTS.md", "Greet politely.\n");
  opencode.answers.push(succeeds(FIX));

  const session = await user.run("approve", ...task);

  const [{ before, tools }] = opencode.turns;
  expect(session.changes.files).toEqual(["greeting.txt"]);
  expect(before.map(({ text }) => text).join()).toContain("Greet politely.");
  expect(tools.filter((name) => /task|bash/.test(name))).toEqual(["bash"]);
});

test("goes on past what the user's settings would ask about, and keeps to what they deny", async () => {
  const user = await newUser();
  const { opencode } = user.models;
  user.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ permission: { bash: { "*": "ask", uname: "deny" } } });
  opencode.answers.push(succeeds("uname", FIX));

  await user.run("approve", ...task);

  expect(opencode.turns[0].outputs[0]).toContain("a rule which prevents");
});

test("is stopped when every reply breaks off", async () => {
  const user = await newUser();
  user.models.opencode.refusal = { status: 200, headers: { "content-type": "text/event-stream" } };

  const session = await user.run("escalate", ...task);

  expect(session.reasons).toEqual([
    { code: "agent_failed", message: expect.stringMatching(/\(provider\).*broke off/) },
  ]);
});
