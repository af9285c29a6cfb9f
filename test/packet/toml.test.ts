import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { meaning, read } from "./fixture.ts";

const PACKET = `# Prices
Objective = "Round. DONE WHEN is only a word here."
input-context = ["one", "two\\nlines"]
outputFormat = "A table"
SCOPE = ["billing", "Do not edit infra/"]
"Done When" = """
- smoke exits 0
- It is quick
"""
`;

test.each(["task.toml", "task.md", undefined])("TOML is recognised from %s", (file) => {
  const packet = read(PACKET, { file });
  expect(meaning(packet)).toEqual(["+billing", "-infra/", "$ smoke", "? It is quick"]);
  expect(packet.text).toBe(
    "OBJECTIVE:\nRound. DONE WHEN is only a word here.\n\nINPUT:\n- one\n- two\n  lines\n\nOUTPUT FORMAT:\nA table\n\n" +
      "SCOPE:\n- billing\n- Do not edit infra/\n\nDONE WHEN:\n- smoke exits 0\n- It is quick\n",
  );
});

test.each(["scope = narrow is misparsed; fix it", 'Support this:\nscope = "a"', 'name = "a"\nis misparsed'])(
  "%j is plain text",
  (text) => expect(read(text).text).toBe(text),
);

test.each([
  ["Round prices.", "a.TOML", /not valid TOML/],
  ['objective = "Round', undefined, /not valid TOML/],
  ['title = "A"\nobjective = "Round"\ndone_when = ["make', undefined, /not valid TOML/],
  ['objective = "Round"\ndone_wen = "x"', undefined, /unknown key done_wen/],
  ['[task]\nobjective = "Round"', undefined, /unknown key task/],
  ["scope = 3", "a.toml", /scope: expected a string or a list/],
  ['scope = "a"\nScope = "b"', "a.toml", /scope twice/],
  ['objective = " "', "a.toml", /empty/],
])("%j is refused", (text, file, cause) => {
  expect(() => read(text, { file })).toThrow(cause);
});

test("the two example packets mean the same", () => {
  const [markdown, toml] = ["packet.md", "packet.toml"].map((file) =>
    meaning(read(readFileSync(new URL(`../../contracts/examples/${file}`, import.meta.url), "utf8"), { file })),
  );
  expect(toml).toEqual(markdown);
  expect(toml).toHaveLength(6);
});
