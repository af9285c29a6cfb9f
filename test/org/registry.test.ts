import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { configSchema } from "../../src/contracts/config.ts";
import { validate } from "../../src/contracts/validate.ts";
import { outOfScope } from "../../src/evidence/scope.ts";
import { depthLimit, dispatchTargets, requireAuthority, requireBatchRight } from "../../src/org/authority.ts";
import { registryProblems } from "../../src/org/problems.ts";
import { findRole, listRoles, requireRole, scopeOf } from "../../src/org/registry.ts";

const configOf = (roles, run = {}) => configSchema.parse({ roles, run });
const rolesOf = (roles) => configOf(roles).roles;

const TEAM = rolesOf({
  lead: { kind: "manager", aliases: ["Tech Lead", "CTO"], may_dispatch: ["Fixer"], batch: true },
  backend: { reports_to: "tech lead" },
  hotfix: { reports_to: "backend", aliases: ["fixer"] },
  tester: { reports_to: "backend", kind: "leaf" },
  qa: { kind: "leaf", shared: true },
});

test.for(["lead", "LEAD", "cto", " tech   LEAD "])("%j means lead", (name) => {
  expect(requireRole(TEAM, name).name).toBe("lead");
});

test.for(["leed", "", "constructor", "__proto__"])("%j is no role", (name) => {
  expect(() => requireRole(TEAM, name)).toThrow(`There is no role "${name}"`);
});

test.for([
  [{ a: { reports_to: "b" } }, ['roles.a.reports_to names "b"']],
  [{ a: { may_dispatch: ["x", "a", "y"] } }, ['"x"', '"y"']],
  [{ a: { reports_to: "A" } }, ["cycle: a -> a"]],
  [{ a: { reports_to: "b" }, b: { reports_to: "a" }, c: { reports_to: "a" } }, ["cycle: a -> b -> a"]],
  [{ a: { aliases: ["PM"] }, b: { aliases: ["pm"] } }, ['"PM" clashes: it means a and b']],
  [{ a: { aliases: ["B"] }, b: {} }, ["it means a and b"]],
  [{ qa: {}, QA: {} }, ["it means qa and QA"]],
  [{ a: { aliases: ["A", "a"] } }, []],
  [{ "../a": {}, "tech lead": {} }, ['"../a" must be', '"tech lead" must be']],
  [{ a: { kind: "leaf", batch: true } }, ["a leaf cannot dispatch"]],
  [{ a: { read_only: true, writes: ["notes"] } }, ["has writes, but is read_only"]],
])("the problems of %j", ([roles, expected]) => {
  expect(registryProblems(rolesOf(roles))).toEqual(expected.map((text) => expect.stringContaining(text)));
});

test("each cycle is named once, whatever hangs from it", () => {
  const superiors = fc.array(fc.option(fc.nat(7)), { minLength: 8, maxLength: 8 });
  const property = fc.property(superiors, (above) => {
    const roles = above.map((superior, index) => [
      `r${index}`,
      superior === null ? {} : { reports_to: `r${superior}` },
    ]);
    const named = registryProblems(rolesOf(Object.fromEntries(roles))).flatMap((text) => text.match(/r\d/g).slice(1));
    // After as many steps as there are roles, a walk has either ended or is going round.
    const circling = above.map((_, start) => above.reduce((at) => (at === null ? null : above[at]), start));
    expect(named.sort()).toEqual([...new Set(circling.filter((at) => at !== null))].map((at) => `r${at}`).sort());
  });
  fc.assert(property, { seed: 7 });
});

describe("what a role may change", () => {
  const files = ["src/a.ts", "src/auth/b.ts", "notes/03/10/c.md", "notes/c.md", ".env.example"];
  test.for([
    [{}, files],
    [{ forbidden: ["src"] }, files.slice(2)],
    [{ owns: ["src/**"], forbidden: ["src/auth/"] }, ["src/a.ts"]],
    [{ owns: [] }, []],
    [{ read_only: true }, []],
    [{ kind: "manager" }, []],
    [{ kind: "manager", owns: ["notes"] }, ["notes/03/10/c.md", "notes/c.md"]],
    ...["notes", "./notes/", "notes/**", "notes/MM/DD/"].map((folder) => [
      { kind: "manager", writes: [folder] },
      ["notes/03/10/c.md"],
    ]),
  ])("%j", ([settings, allowed]) => {
    const barred = outOfScope(files, listRoles(rolesOf({ role: settings })).map(scopeOf));
    expect(files.filter((file) => !barred.includes(file))).toEqual(allowed);
  });
});

test.for([
  { owns: ["../x"] },
  { owns: [" "] },
  { reads: ["/etc"] },
  { reads: ["a/*.md"] },
  { writes: ["."] },
  { writes: ["a/.git"] },
])("%j is refused", (role) => {
  expect(validate(configSchema, { roles: { role } }).problem).toContain(`roles.role.${Object.keys(role)[0]}.0`);
});

describe("authority", () => {
  test.for([
    ["lead", ["backend", "hotfix", "qa"]],
    ["backend", ["hotfix", "tester", "qa"]],
    ["hotfix", ["qa"]],
    ["tester", []],
  ])("%s dispatches to %j", ([from, targets]) => {
    expect(dispatchTargets(TEAM, findRole(TEAM, from))).toEqual(targets);
    for (const to of listRoles(TEAM)) {
      const attempt = expect(() => requireAuthority(TEAM, findRole(TEAM, from), to, true));
      (targets.includes(to.name) ? attempt.not : attempt).toThrow();
    }
  });

  test.for([
    ["lead", true, "is a manager"],
    ["lead", false],
    ["backend", true],
    ["tester", false, "is a leaf"],
  ])("a child of %s with no role (writes: %s)", ([from, writes, refusal]) => {
    const attempt = expect(() => requireAuthority(TEAM, findRole(TEAM, from), undefined, writes));
    (refusal ? attempt : attempt.not).toThrow(refusal);
  });

  test("once a role has batch, no other has", () => {
    for (const starter of ["backend", undefined]) {
      expect(() => requireBatchRight(TEAM, starter)).toThrow("Only lead may start a batch");
      expect(() => requireBatchRight(rolesOf({ backend: {} }), starter)).not.toThrow();
    }
    expect(() => requireBatchRight(TEAM, "lead")).not.toThrow();
  });

  test("depth follows the tree, unless it is set", () => {
    const limits = (config) => [depthLimit(config), depthLimit(config, "QA")];
    expect([configOf({}), configOf(TEAM), configOf(TEAM, { max_depth: 3 })].map(limits)).toEqual([
      [2, 2],
      [4, 5],
      [3, 3],
    ]);
  });
});
