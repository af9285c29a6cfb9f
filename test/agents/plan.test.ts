import { expect, test } from "vitest";
import { CHECK, FIX, succeeds } from "./script.ts";
import { TOOLS } from "./tools.ts";
import { newUser } from "./user.ts";

test.for(TOOLS)("$name plans, and then implements the edited plan in the same conversation", async (tool) => {
  const user = await newUser();
  const model = user.models[tool.name];
  model.answers.push(
    succeeds('echo "- [ ] Add the missing letter" > "$CSA_SESSION_DIR/artifacts/TODO.md"'),
    succeeds(FIX),
  );

  const planned = await user.csa("plan", "Correct the greeting", "--done-when", CHECK, "--tool", tool.name, "--json");
  expect(planned.exitCode, planned.stdout + planned.stderr).toBe(0);
  const { session, todo_path } = JSON.parse(planned.stdout);
  user.write(todo_path, `${user.read(todo_path)}- [ ] Keep it in lower case\n`);
  const { stdout } = await user.csa("implement", session, "--land", "--json");

  expect(JSON.parse(stdout), stdout).toMatchObject({ session, decision: "approve", tool: tool.name, landed: true });
  expect(user.read("../project/greeting.txt")).toBe("hello\n");
  const { before, prompt } = model.turns[1];
  expect(before.some(({ from, text }) => from === "assistant" && text.includes("Add the missing letter"))).toBe(true);
  expect(prompt).toContain("Keep it in lower case");
  expect(prompt).not.toContain("Plan only");
});
