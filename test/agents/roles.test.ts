import { expect, test } from "vitest";
import { FIX, succeeds, TASK } from "./script.ts";
import { TOOLS } from "./tools.ts";
import { newUser } from "./user.ts";

test.for(TOOLS)("$name boots in a role, reaches its files and signals as it", async (tool) => {
  const user = await newUser();
  user.write("../project/csa.toml", `[roles.lead]\n[roles.editor]\nreports_to = "lead"\ntool = "${tool.name}"\n`);
  user.write("../project/roles/editor/charter.md", "Spell as the dictionary does.");
  user.write("../project/roles/editor/words.txt", `${"aardvark\n".repeat(3000)}zebra\n`);
  await user.csa("signal", "send", "editor", "The greeting has a typo");
  const model = user.models[tool.name];
  const look = 'tail -1 "$CSA_SESSION_DIR/role/words.txt" && csa signal send lead Started --from lead';
  model.answers.push(succeeds(`${look} && echo hullo > greeting.txt`), succeeds(FIX));

  const session = await user.run("approve", ...TASK, "--role", "editor", "--model", tool.model);

  const [first, retry] = model.turns;
  expect(session).toMatchObject({ tool: tool.name, changes: { files: ["greeting.txt"] } });
  expect(first.prompt).toMatch(/as the dictionary does.*has a typo.*Correct the greeting/s);
  expect(first.outputs[0]).toContain("zebra");
  // The conversation remembers its boot.
  expect(retry.prompt).not.toMatch(/dictionary|has a typo/);
  const { stdout } = await user.csa("signal", "inbox", "lead", "--json");
  expect(JSON.parse(stdout)).toMatchObject([
    { from: "editor", text: "Started" },
    { from: "editor", kind: "done" },
  ]);
});
