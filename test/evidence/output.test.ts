import { expect, test } from "vitest";
import { compiledAmong, isToolFile } from "../../src/workspace/output.ts";

test.for([
  ["src/a.js", "src/a.ts", true],
  ["web/lib/a.d.ts", "web/src/a.tsx", true],
  ["lib/src/a.css", "src/a.scss", true],
  ["lib/index.js", "docs/index.md", false],
  ["lib/data/index.js", "src/index.ts", false],
])("that %s is compiled from %s is %s", ([file, tracked, compiled]) => {
  expect(compiledAmong([file], [tracked])).toEqual(compiled ? [file] : []);
});

test("a tool's files are told from an agent's by name", () => {
  const tools = [".env", ".eslintcache", "a/debug.log", "package-lock.json", "coverage.xml"];
  expect([...tools, ".env.example", "clock.js", "notes.txt"].filter(isToolFile)).toEqual(tools);
});
