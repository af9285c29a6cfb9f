import toml from "@iarna/toml";
import { expect } from "vitest";
import { test } from "../support/project.ts";
import { TEAM, team } from "./team.ts";

test("roles are listed, shown and checked wherever one is named", async ({ project }) => {
  const tester = { reports_to: "backend", kind: "leaf", owns: ["lib/*.sh"] };
  const p = await project(team({}, { roles: { ...TEAM, tester, docs: { reports_to: "Tech Lead" } } }));
  const out = async (...args) => (await p.csaWith({ reject: true }, ...args)).stdout;
  const id = await out("signal", "send", "docs", "Hello");
  expect(await out("role", "tree")).toBe(
    "lead (manager)\n├── backend (worker)\n│   └── tester (leaf)\n└── docs (worker)",
  );
  expect(await out("role", "list")).toMatch(/^docs +worker +lead +1 signal$/m);
  expect(await out("role", "show", "tech lead")).toMatch(/Dispatches to: +backend, docs\nOwns: +plans\//);
  expect(await out("role", "check")).toBe(
    "Note: backend and tester each own lib/*.sh, lib/double.sh.\n4 roles, 0 problems.",
  );

  p.write(
    "csa.toml",
    toml.stringify({ roles: { ...TEAM, qa: { reports_to: "leed", tool: "nonesuch", writes: ["out/qa"] } } }),
  );
  const strays = ["roles/frontend/charter.md", "roles/frontend/lint.sh", "roles/Tech Lead/a.md", "handover/ops.md"];
  for (const file of [...strays, "roles/README.md", "roles/nginx/README.md", "roles/nginx/tasks/main.yml"])
    p.write(file, "");
  const check = await p.csa("role", "check", "--json");
  const named = [
    '"leed"',
    '"nonesuch"',
    "roles/Tech Lead is named for an alias",
    '"frontend"',
    '"ops"',
    "git ignores the documents in out/qa",
    `"docs", which is no role's name, are pending: ${id}`,
  ];
  expect([check.exitCode, JSON.parse(check.stdout).problems]).toEqual([
    2,
    named.map((text) => expect.stringContaining(text)),
  ]);
  expect(await p.csa("run", "Go")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('"leed"') });
});

test("with no roles, a folder of that name is nobody's business", async ({ project }) => {
  const p = await project({ author: "touch roles/web/more.yml; finish", files: { "roles/web/main.yml": "" } });
  expect(await p.csa("role", "check")).toMatchObject({ exitCode: 0, stdout: "0 roles, 0 problems." });
  expect(await p.run("Mend it", "--done-when", "`sh verify.sh`")).toMatchObject({ outcome: "approve", role: null });
  expect(p.prompt()).toMatch(/^You are an employee/);
  expect(p.has("../home/.local/state/csa-runner/offices")).toBe(false);
  expect(await p.csa("run", "Go", "--role", "web")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("No roles"),
  });
});
