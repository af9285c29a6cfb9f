// A role holds in every kind of session.
import toml from "@iarna/toml";
import { expect } from "vitest";
import { OPEN_TASK, test } from "../support/project.ts";
import { TEAM, team, tries } from "./team.ts";

const tasks = (role) => toml.stringify({ tasks: [{ name: "mend", prompt: OPEN_TASK, role }] });

const refusal = (text) => ({ exitCode: 2, stderr: expect.stringContaining(text) });

test("only the role with batch starts one, and its tasks keep to the tree", async ({ project }) => {
  const roles = { ...TEAM, lead: { ...TEAM.lead, batch: true }, tester: { reports_to: "backend" } };
  const lead = `${tries("skip", "csa batch tester.toml")}; csa batch backend.toml && say success`;
  const backend = `${tries("own", "csa batch tester.toml")}; finish`;
  const files = Object.fromEntries(Object.keys(roles).map((role) => [`${role}.toml`, tasks(role)]));
  const p = await project(team({ lead, backend }, { roles, files }));
  expect(await p.csa("batch", "backend.toml", "--role", "backend")).toMatchObject(refusal("Only lead may"));
  expect(await p.json("batch", "lead.toml")).toMatchObject({
    outcome: "approve",
    changes: { files: ["lib/double.sh"] },
  });
  expect(p.note("skip")).toMatch(/lead may not dispatch to tester.*exit 2/s);
  expect(p.note("own")).toMatch(/Only lead may start a batch.*exit 2/s);
});

test("a plan's role holds when it is implemented", async ({ project }) => {
  const backend = `if [ "$CSA_JOB" = plan ]; then echo '- [ ] Mend lib/double.sh' > "$CSA_SESSION_DIR/artifacts/TODO.md"
    else touch deploy.cfg; mend; fi; say success`;
  const roles = { ...TEAM, backend: { ...TEAM.backend, done_when: ["`sh verify.sh`"] } };
  const p = await project(team({ backend }, { roles }));
  const plan = await p.json("plan", "Mend it", "--role", "backend");
  expect(plan).toMatchObject({ outcome: "approve", role: "backend" });
  expect(await p.json("implement", plan.session, "--attempts", "1")).toMatchObject({ outcome: "reject out_of_scope" });
});

test("a plan's tasks keep to the tree, the paths and the conditions of its role", async ({ project }) => {
  const backend = `cd "$CSA_SESSION_DIR/artifacts"; echo '- [ ] Mend it' > TODO.md; cp "$NOTES/$CSA_ATTEMPT.toml" tasks.toml; say success`;
  const tester = 'mend; [ -e "$NOTES/stray" ] && touch deploy.cfg; say success';
  const roles = {
    ...TEAM,
    backend: { ...TEAM.backend, done_when: "lib/ready exists" },
    tester: { reports_to: "backend" },
  };
  const p = await project(team({ backend, tester }, { roles }));
  const plan = (...drafts) => {
    for (const [index, role] of drafts.entries()) p.write(`../notes/${index + 1}.toml`, tasks(role));
    return p.json("plan", "Mend it", "--role", "backend");
  };
  const { session } = await plan("lead", "tester");
  expect(p.prompt("plan", 2)).toContain("backend may not dispatch to lead");
  p.write("../notes/stray", "");
  expect((await p.json("implement", session, "--attempts", "1")).why).toContain("deploy.cfg");
  await p.sh("rm ../notes/stray");
  const again = await p.json("implement", (await plan("tester")).session);
  expect([again.decision, again.why]).toEqual(["escalate", expect.stringContaining("lib/ready")]);
});

test("a check is held to its role, and a reviewer in a role has its charter", async ({ project }) => {
  const roles = { ...TEAM, security: { read_only: true } };
  const p = await project(team({}, { roles, reviewer: "pass", files: { "roles/security.md": "Trust no input" } }));
  p.write("notes.txt", "Edited\n");
  expect(await p.json("check", "--role", "lead")).toMatchObject({
    outcome: "reject out_of_scope",
    next: expect.stringContaining("--role lead"),
  });
  expect(await p.csa("review", "--diff", "--role", "security", "--fix")).toMatchObject(refusal("is read-only"));
  expect(await p.json("review", "--diff", "--role", "security")).toMatchObject({
    outcome: "approve",
    role: "security",
  });
  expect(p.prompt("review")).toContain("<charter>\nTrust no input");
});

test("a debate in a role has its charter, and a role holds with no sandbox", async ({ project }) => {
  const debater = '[ "$CSA_JOB" = debate ] && { told "Ship small" && argue APPROVE Yes; exit; }';
  const lead = `${tries("upward", "env -u CSA_DEPTH csa run --role lead Mend")}
    csa run --role backend Mend; touch deploy.cfg; say success`;
  const files = { "roles/lead.md": "Ship small" };
  const { author, ...options } = team({ lead, backend: "finish" }, { reviewer: debater, files });
  const p = await project({ ...options, author: `${debater}\n${author}` });
  expect(await p.json("debate", "Ship?", "--role", "lead")).toMatchObject({ outcome: "approve", role: "lead" });
  const { why } = await p.run(OPEN_TASK, "--role", "lead", "--no-sandbox", "--attempts", "1");
  expect(why).toBe("The scope, as the role lead has it, does not allow changing deploy.cfg.");
  expect(p.note("upward")).toMatch(/may not dispatch to lead.*exit 2/s);
});
