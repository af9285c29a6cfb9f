import { expect } from "vitest";
import { BOT } from "./github/stand-in.ts";
import { test } from "./github/support.ts";

test("the fixes for a pull request keep to its role", async ({ github }) => {
  const { project, hub } = await github();
  const roles = { docs: { owns: ["notes.txt"] }, backend: { owns: ["lib/"] } };
  project.configure({ ...project.config, roles });
  const head = await project.sh("git rev-parse HEAD");
  hub.bot = (pushed) => (pushed === head ? hub.review(BOT, { findings: ["Zero breaks it"] }) : hub.clear());

  const refused = await project.json("pr", "--role", "docs");
  expect([refused.outcome, await project.sh("git rev-parse HEAD")]).toEqual(["escalate out_of_scope", head]);
  const done = await project.json("pr", "--role", "backend");
  expect(done, done.why).toMatchObject({ outcome: "approve", role: "backend", pull_request: { rounds: 1 } });
  expect(project.prompt()).toMatch(/^# Your role: backend/);
});
