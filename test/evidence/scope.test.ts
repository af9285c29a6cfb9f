import fc from "fast-check";
import { expect, test } from "vitest";
import type { Scope } from "../../src/contracts/packet/types.ts";
import { matcher } from "../../src/contracts/paths.ts";
import { outOfScope, strayFiles } from "../../src/evidence/scope.ts";

const scope = (allow: string[], forbid: string[] = []): Scope => ({ allow, forbid, prose: [] });

test.each([
  ["lib", ["lib", "lib/a", "lib/.b/c"], ["library/a", "x/lib/a", "Lib/a"]],
  ["./lib/", ["lib/a/b"], ["lib2/a"]],
  [".", ["a", ".b/c"], []],
  ["**", ["a", ".b/c\nd"], []],
  ["lib/**", ["lib/.a", "lib/a\nb/c", "lib/a\\b", "lib/\n"], ["lib2/a", "x\nlib/a"]],
  ["lib/*", ["lib/a"], ["lib/a/b"]],
  ["lib/**.js", ["lib/a.js", "lib/a/b.js"], ["a.js"]],
  ["*.md", ["a.md", "x/.y/a.md"], ["a.mdx", "a.md\n", "a.md/b"]],
  ["./*.md", ["a.md"], ["x/a.md"]],
  ["pkg/*/lib", ["pkg/a/lib/b"], ["pkg/a/b"]],
  ["pkg/*/", ["pkg/a/b/c"], ["pkg/a"]],
  ["{lib,docs}", ["docs/a"], ["x/docs/a"]],
  ["app/[id]/page.tsx", ["app/[id]/page.tsx"], ["app/x/page.tsx"]],
  ["app/[...all]/*.{ts,tsx}", ["app/[...all]/a.tsx"], ["app/x/a.tsx"]],
  ["app/(shop)/**", ["app/(shop)/a/b"], ["app/shop/a"]],
  ["a+b/$c/*", ["a+b/$c/d"], ["aab/$c/d"]],
  ["!lib/*", ["!lib/a"], ["docs/a", "x/lib/a"]],
  ["caf\u00e9/*", ["cafe\u0301/a"], ["cafe/a"]],
  ["cafe\u0301", ["caf\u00e9/a"], ["cafe/a"]],
  ["{pkg/*,lib}/**", ["pkg/a/b", "lib/a"], ["pkg/a", "lib"]],
  ["{lib,{unit,e2e}-tests}/*", ["lib/a", "e2e-tests/a"], ["unit/a"]],
  ["", [], ["a"]],
  ["/", [], ["a"]],
])("%j covers %j and not %j", (pattern, inside, outside) => {
  expect([...inside, ...outside].filter(matcher([pattern]))).toEqual(inside);
});

test.each([
  ["no allow list allows all", [scope([])], []],
  ["an allow list", [scope(["lib"])], ["docs/a"]],
  ["forbidding wins", [scope(["lib/gen/b", "lib/a", "docs"], ["lib/gen/"])], ["lib/gen/b"]],
  ["a glob forbids a folder's contents", [scope([], ["lib/g*"])], ["lib/gen/b"]],
  ["every scope binds", [scope(["**"]), scope(["lib"]), scope([], ["lib/a"])], ["lib/a", "docs/a"]],
])("%s", (_name, scopes, outside) => {
  expect(outOfScope(["lib/a", "lib/gen/b", "docs/a"], scopes)).toEqual(outside);
});

test.each([
  ["a read-only task may change nothing", { readOnly: true }, ["lib/a", "lib/b", "docs/a"]],
  ["a parent's scope binds its child", { inheritedScopes: [scope(["lib"])] }, ["docs/a"]],
  ["a manager's paths bind its own edits alone", { role: { ownScope: scope(["docs"]) } }, ["lib/a"]],
])("%s", (_name, terms, stray) => {
  const task = { scope: scope([]), inheritedScopes: [], ...terms };
  expect(strayFiles(task, ["lib/a", "lib/b", "docs/a"], ["lib/a", "docs/a"])).toEqual(stray);
});

test("a link or submodule in place of a forbidden folder is forbidden", () => {
  expect(outOfScope(["infra", "x/gen"], [scope([], ["infra/**", "**/gen/"])])).toEqual(["infra", "x/gen"]);
});

test("any name covers itself and what is in it", () => {
  const name = fc.string({ minLength: 1, unit: fc.constantFrom(..."ab*?[]{}()!+@|\\\"'\n $^,-".split("")) });
  fc.assert(
    fc.property(name, name, (folder, file) => {
      expect(outOfScope([folder, `${folder}/${file}`], [scope([folder])])).toEqual([]);
      expect(outOfScope([`${folder}/${file}`], [scope([], [folder])])).toHaveLength(1);
      expect(matcher(["lib/**"])(`lib/${folder}/${file}`)).toBe(true);
    }),
    { seed: 7, numRuns: 500 },
  );
});
