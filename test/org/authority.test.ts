import { expect } from "vitest";
import { MENDED, OPEN_TASK, test } from "../support/project.ts";
import { inbox, TEAM, team, tries } from "./team.ts";

const DELEGATE = "csa run --role backend Mend";

test("a manager's change holds what it owns and what its reports deliver, through a retry, a hook and a newer base", async ({
  project,
}) => {
  const lead = `case $CSA_ATTEMPT in
    1) printf '[roles.lead]\\n' > csa.toml
      ${tries("unnamed", "csa run Mend")}; ${tries("upward", "csa run --role lead Mend")}
      git checkout csa.toml; mkdir plans; echo Plan > plans/a.md
      ${DELEGATE}; cp notes.txt "$NOTES/delivered"; echo Mine >> notes.txt;;
    2) cp "$NOTES/delivered" notes.txt;;
    3) echo More >> plans/a.md;;
    esac; say success`;
  const hooks = { "pre-commit": "grep -q tidy lib/double.sh || { echo '# tidy' >> lib/double.sh; git add lib; }" };
  const p = await project(team({ lead, backend: "echo eight >> notes.txt; finish" }, { hooks }));
  const { session, children, ...first } = await p.run(OPEN_TASK, "--role", "TECH lead");
  expect(p.note("unnamed")).toMatch(/is a manager.*--role with one of backend.*exit 2/s);
  expect(p.note("upward")).toMatch(/may not dispatch to lead.*exit 2/s);
  expect(first).toMatchObject({
    outcome: "approve",
    attempts: 2,
    role: "lead",
    changes: { files: ["lib/double.sh", "notes.txt", "plans/a.md"] },
  });
  expect(p.prompt("work", 2)).toContain("does not allow changing notes.txt.");

  await p.sh("sed -i.old s/one/ONE/ notes.txt; rm notes.txt.old; git commit -qam Newer --no-verify");
  expect(await p.json("run", "--session", session, "Add to the plan", "--land")).toMatchObject({
    outcome: "approve",
    attempts: 3,
  });
  expect([p.read("notes.txt"), p.read("lib/double.sh")]).toEqual([
    expect.stringMatching(/^ONE.*eight\n$/s),
    `${MENDED}# tidy\n`,
  ]);
  expect(await inbox(p, "lead")).toMatchObject([{ kind: "done", from: "backend", session: children[0] }]);
});

test("a manager's edits before and after its child's are its own, also in a follow-up", async ({ project }) => {
  const work = `echo '# Mine' >> lib/before; ${DELEGATE}; echo '# Mine' >> lib/after`;
  const lead = `if [ "$CSA_ATTEMPT" = 1 ]; then ${work}; fi; say success`;
  const backend = "sed -i.old s/old/new/ lib/before lib/after; finish";
  const p = await project(team({ lead, backend }, { files: { "lib/before": "old\n", "lib/after": "old\n" } }));
  const why = "The scope, as the role lead has it, does not allow changing lib/after, lib/before.";
  const { session, ...first } = await p.run(OPEN_TASK, "--role", "lead", "--attempts", "1");
  expect(first).toMatchObject({ outcome: "reject out_of_scope", why });
  expect(first.changes.files).toContain("lib/double.sh");
  await p.sh("echo eight >> notes.txt; git commit -qam Newer");
  expect(await p.json("run", "--session", session, "--attempts", "1")).toMatchObject({ role: "lead", why });
});

test("five levels dispatch with one slot, and the last calls a shared leaf", async ({ project }) => {
  const names = ["vp", "phase", "epic", "sprint", "task"];
  const roles = {
    ...Object.fromEntries(
      names.map((name, level) => [name, { kind: level < 3 ? "manager" : "worker", reports_to: names[level - 1] }]),
    ),
    qa: { kind: "leaf", shared: true, read_only: true },
  };
  const scripts = {
    ...Object.fromEntries(names.map((name, level) => [name, `csa run --role ${names[level + 1]} Mend && say success`])),
    task: "csa run --role qa Look && finish",
    qa: `${tries("leaf", "csa run --read-only Look")}; ${tries("review", "csa review --diff")}; say success`,
  };
  const p = await project(team(scripts, { roles, config: { run: { jobs: 1 } } }));
  expect(await p.run(OPEN_TASK, "--role", "vp")).toMatchObject({
    outcome: "approve",
    changes: { files: ["lib/double.sh"] },
  });
  for (const name of ["leaf", "review"]) expect(p.note(name)).toMatch(/qa is a leaf.*exit 2/s);
  expect(p.prompt("work", 1, 6)).toMatch(/is read-only(?!.*# Delegating)/s);
  expect(await inbox(p, "task")).toMatchObject([{ from: "qa" }]);
});

test("a child with no role has its parent's paths and authority", async ({ project }) => {
  const backend = `if [ "$CSA_DEPTH" = 1 ]; then ${tries("helper", "csa run --attempts 1 Help")}; finish
    else ${tries("skip", "csa run --role lead Go")}; echo x > deploy.cfg; say success; fi`;
  const p = await project(team({ backend }));
  expect(await p.run(OPEN_TASK, "--role", "backend")).toMatchObject({ changes: { files: ["lib/double.sh"] } });
  expect(p.note("helper")).toMatch(/^REJECT.*out_of_scope.*deploy\.cfg/ms);
  expect(p.note("skip")).toContain("backend may not dispatch to lead");
  expect(await inbox(p, "lead")).toHaveLength(1);
});

test("a role brings its tool and conditions, and a follow-up drops neither", async ({ project }) => {
  const roles = { ...TEAM, backend: { ...TEAM.backend, tool: "other", done_when: "lib/CHANGES exists" } };
  const p = await project(team({}, { roles }));
  p.configure({ ...p.config, tools: { ...p.config.tools, other: p.agent("other", "finish") } });
  const preview = await p.csa("run", OPEN_TASK, "--role", "backend", "--dry-run");
  expect(preview.stdout).toMatch(/lib\/, notes\.txt.*the role backend.*lib\/CHANGES exists.*Tool: other/s);
  const { session } = await p.run(OPEN_TASK, "--role", "backend", "--attempts", "1");
  const again = await p.json("run", "--session", session, "Go on", "--done-when", "`true`", "--attempts", "1");
  expect(again).toMatchObject({
    outcome: "reject check_failed",
    tool: "other",
    why: expect.stringContaining("lib/CHANGES"),
  });
  for (const [args, refusal] of [
    [["--session", session, "--role", "lead"], "a follow-up keeps its role"],
    [["Go", "--role", "frontend"], 'There is no role "frontend".\nUse one of lead, backend.'],
  ])
    expect(await p.csa("run", ...args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(refusal) });
  expect((await inbox(p, "lead")).map(({ kind }) => kind)).toEqual(["failed", "failed"]);
});

test("the same packet joins a session of the same role alone", async ({ project }) => {
  const p = await project(team({ "*": "hold" }));
  const ids = [];
  for (const role of ["lead", "backend", "Tech Lead"]) ids.push(await p.detach(OPEN_TASK, "--role", role));
  expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 1, 0]);
});
