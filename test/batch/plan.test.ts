import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { TASK, test } from "../support/project.ts";
import { OBEDIENT, task, writeBatch } from "./support.ts";

const A = '"$CSA_SESSION_DIR/artifacts"';
const planner = (planning, working = "finish") =>
  `if [ $CSA_JOB = plan ]; then ${planning}; say success; else ${working}; fi`;
const WRITE = `echo "- [ ] Multiply" > ${A}/TODO.md`;

test("MODIFY changes the plan; APPROVE implements it as it stands on disk, held to the goal's scope and DONE WHEN", async ({
  project,
}) => {
  const p = await project({ author: planner(`${WRITE}; told Shorter && echo Short >> ${A}/TODO.md`) });
  const plan = await p.json("plan", TASK);
  expect(plan).toMatchObject({ outcome: "approve", kind: "plan", next: `csa implement ${plan.session}` });
  expect(p.prompt("plan")).toMatch(/TODO\.md[^]*DONE WHEN that a command can check/);
  expect((await p.json("run", "--session", plan.session, "Shorter", "--scope", "lib/")).kind).toBe("plan");
  expect(p.read(plan.todo_path)).toContain("Short");
  expect(p.started("work")).toBe(0);

  p.write(plan.todo_path, "\uFEFFEdited by hand\r\nDone when: `false` passes\r\n");
  const done = await p.json("implement", plan.session, "--land");
  expect(done).toMatchObject({
    session: plan.session,
    outcome: "approve",
    landed: true,
    checks: [{ text: "`sh verify.sh` passes" }],
  });
  expect(p.prompt("work", 3)).toMatch(/Edited by hand\n[^]*Only `lib\/` may change/);
  expect((await p.csa("implement", plan.session)).stderr).toContain("implemented already");
});

test("a planner that edits files or leaves no plan is sent back, and only an approved plan is implemented", async ({
  project,
}) => {
  const p = await project({
    author: planner("if [ $CSA_ATTEMPT = 1 ]; then mend; else git checkout -q lib; fi"),
    config: { run: { attempts: 2 } },
  });
  const plan = await p.json("plan", "Double it");
  expect(p.prompt("plan", 2)).toContain("out_of_scope");
  expect(plan).toMatchObject({ outcome: "reject check_failed", why: expect.stringContaining("TODO.md is missing") });
  expect(await p.csa("implement", plan.session)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("ended in reject"),
  });
  await p.csa("decide", plan.session, "reject", "--reason", "No");
  expect((await p.csa("implement", plan.session)).stderr).toContain("was discarded");
});

test("an invalid tasks.toml goes back to the planner; a valid one shows its commands and runs as a batch in its tier", async ({
  project,
}) => {
  const p = await project({ author: planner(`${WRITE}; cp $NOTES/$CSA_ATTEMPT.toml ${A}/tasks.toml`, OBEDIENT) });
  p.configure({
    ...p.config,
    run: { tool: "auto" },
    tiers: { deep: [{ tool: "author" }, { tool: "spare" }] },
    tools: { ...p.config.tools, spare: p.agent("spare", "exit 1") },
  });
  writeBatch(p, [task("a", "", { depends_on: "ghost" })], "../notes/1.toml");
  writeBatch(p, [task("a"), task("b", "cat lib/a > lib/b", { depends_on: "a" })], "../notes/2.toml");
  const { stdout } = await p.csa("plan", "Add two files", "--tier", "deep");
  expect(p.prompt("plan", 2)).toContain('depends on "ghost"');
  expect(stdout).toContain("`test -s lib/a`, `test -s lib/b`");

  const [, id] = /Next: csa implement (\w+)/.exec(stdout);
  expect((await p.csa("implement", id, "--dry-run", "--json")).stdout).toMatch(/"author",\s*"spare"/);
  expect(await p.json("implement", id, "--land")).toMatchObject({ outcome: "approve", kind: "batch", landed: true });
  expect(p.read("lib/b")).toBe("a\n");
  expect(p.prompt("work")).toMatch(/TODO\.md[^]*whose author reported "a"/);
});

test("the chain in the docs plans, reviews the plan, implements it and lands", async ({ project }) => {
  const p = await project({
    author: planner(WRITE),
    reviewer: "pass",
    files: { "package.json": '{"scripts":{"test":"sh verify.sh"}}' },
  });
  const page = fs.readFileSync(path.join(import.meta.dirname, "../../docs/plans.md"), "utf8");
  const [, script] = /## Plan, review, implement, land\n[^]*?```sh\n([^]*?)```/.exec(page);
  p.write("../bin/csa", `#!/bin/sh\nexec ${path.join(import.meta.dirname, "../../bin/csa.js")} "$@"\n`);
  p.write("../bin/npm", '#!/bin/sh\n[ "$1" != test ] || sh verify.sh\n');
  await p.sh(script);
  expect(p.note("started")).toBe("plan\nreview\nwork");
  expect(await p.sh("sh verify.sh && git log -1 --format=%s")).toBe("Double the number");
});
