import { expect, test } from "vitest";
import { meaning, read } from "./fixture.ts";

const F = "```";

test.each([
  "You round prices.\n\nOBJECTIVE:\nRound.\n\nSCOPE:\n- lib/\n\nDONE WHEN:\n- smoke exits 0\n",
  "# Prices\n\n## Scope boundaries\n* `lib/`\n\n## Done when ##\n- [x] `smoke` passes\n\n## Notes\n- `make` exits 0",
  "**Scope:** lib/\n**Done When**: smoke exits 0\n**Output format:** a table",
  "__Scope__\nlib/\n\n_Done when:_\nsmoke exits 0",
  "Scope\n=====\nlib/\n\nDone when\n=====\nsmoke exits 0\n\nWhy\n=====\nMoney.",
  "1. Objective: Round.\n2. Scope: lib/\n3. DONE WHEN (checked mechanically): smoke exits 0\n4. Input: none",
  "## 4. Scope\nlib/\n\n---\n\n## ✅ Acceptance criteria\n1) smoke exits 0",
  "> Scope: lib/\n> Done when:\n> - smoke exits 0",
  "    SCOPE:\n      lib/\n    DONE WHEN:\n      smoke exits 0\n    CONTEXT:\n      Money.",
  "Round prices. Scope: lib/. DONE WHEN smoke exits 0.",
  "Round prices Scope: lib/ DONE WHEN: smoke exits 0",
  "Round prices. Scope: lib/. You are done when smoke exits 0.",
  "Round, scope: lib/, done when smoke exits 0",
  "## Task scope\nlib/\n## Done when?\nsmoke exits 0",
  "Scope: lib/; done when: smoke exits 0",
  "Scope - lib/\nDone when — smoke exits 0",
  "<scope>lib/</scope>\n<done_when>\nsmoke exits 0\n</done_when>\nThanks.",
  "scope:\n  - lib/\ndone_when:\n  - smoke exits 0\n",
  "DONE WHEN: smoke exits 0\nBUDGET:\nAn hour.\nSCOPE: lib/\nCONTEXT: see docs/\n- infra/",
  "SCOPE:\n- lib/\nDONE WHEN:\n- smoke exits 0\nOutput:\n- a table",
  "## Scope\n### Allowed\n- lib/\n## Done when\n### Tests\n- `smoke`\n## Budget\n- An hour",
  "SCOPE: lib/\nDONE WHEN:\n• DONE WHEN: smoke exits 0.",
  `INPUT:\n${F}\nSCOPE: infra/\nDONE WHEN: make exits 0\n${F}\nSCOPE: lib/\nDONE WHEN: smoke exits 0`,
  `${F}\`md\n${F}sh\nDONE WHEN: make exits 0\n${F}\n${F}\`\nSCOPE: lib/\nDONE WHEN: smoke exits 0`,
  `Fix the token scope: it is wrong. See DONE WHEN below, not "DONE WHEN: x".\nSCOPE: lib/\nDONE WHEN: smoke exits 0`,
  "# Scope the cache by user\nSCOPE: lib/\nDONE WHEN: smoke exits 0",
  'A 5" nail (long. Scope: lib/. DONE WHEN smoke exits 0',
])("%j", (text) => {
  expect(meaning(read(text))).toEqual(["+lib/", "$ smoke"]);
  expect(read(text).text).toBe(text);
});

test.each([
  ["a bare sentence", "Round the prices in lib/cart.js."],
  ["a glob against the colon", "Scope:**/*.js", "+**/*.js"],
  [
    "repeated headings",
    "Scope: lib/\nDone when: `make`\nScope: docs/\nDone when: `smoke`",
    "+lib/",
    "+docs/",
    "$ make",
    "$ smoke",
  ],
  ["a bullet like a heading", "DONE WHEN:\n- Output: 5\n- `make`", "? Output: 5", "$ make"],
  ["a line like a heading", "DONE WHEN:\nInput: 2. Output: 5\n`make`", "? Input: 2.", "? Output: 5", "$ make"],
  ["a bullet that names the scope", "DONE WHEN:\n- Scope: is kept\n- `make`", "? Scope: is kept", "$ make"],
  [
    "a warning in a list",
    "DONE WHEN:\n- `make`\nNOTE: be quick\n- `smoke` passes",
    "$ make",
    "? NOTE: be quick",
    "$ smoke",
  ],
  ["more checks under capitals", "DONE WHEN:\n- `make`\n\nTESTS:\n- `smoke`", "$ make", "$ smoke"],
  ["checks under an unknown heading", "DONE WHEN: `make`\n\nWEB:\n- `smoke` passes", "$ make", "? WEB:", "$ smoke"],
  ["a rule under a criterion", "DONE WHEN:\n`make`\n\nDocs updated\n---", "$ make", "? Docs updated"],
  [
    "out of scope",
    "## Scope\nlib/\n## Out of scope\n- infra/\n- Taxes",
    "+lib/",
    "-infra/",
    "scope? Out of scope: Taxes",
  ],
  ["a forbidding title elsewhere", "## Done when\n`make`\n## Do not edit\n- infra/", "-infra/", "$ make"],
  ["a pasted setting", "INPUT:\n- settings\n  scope: infra/\nSCOPE: lib/", "+lib/"],
  ["an indented setting", "INPUT:\n    scope: infra/\nSCOPE: lib/", "+lib/", "scope? infra/"],
  ["a pasted criterion", "INPUT:\n- It said\n  Done when: `false`\nDONE WHEN: `make`", "$ make"],
  [
    "a note among the bullets",
    "DONE WHEN:\n- `make`\n\nNOTE: no warnings\n- `just`",
    "$ make",
    "? NOTE: no warnings",
    "$ just",
  ],
  [
    "labels that are also headings",
    "SCOPE:\n- Out of scope: infra/\n- lib/\n- Allowed paths: docs/",
    "+lib/",
    "+docs/",
    "-infra/",
  ],
  ["a heading that forbids", "Scope (do not edit): infra/", "-infra/"],
  [
    "a quoted packet",
    "> Scope: infra/\n> Done when: `make`\n\nScope: lib/\nDone when: `smoke`",
    "+lib/",
    "scope? infra/",
    "? `make`",
    "$ smoke",
  ],
  ["an open fence that hides nothing", `DONE WHEN: \`make\`\nINPUT:\n${F}\nlog`, "$ make"],
])("%s", (_name, text, ...expected) => {
  expect(meaning(read(text))).toEqual(expected);
});

test.each([
  ["\uFEFF \r\n", /empty/],
  [`Round.\n${F}\nlog\nDONE WHEN: smoke exits 0`, /line 2 is not closed, so it hides the DONE WHEN/],
  [`${F}\nlog\nSCOPE: lib/\nDONE WHEN:\n${F}sh\nmake\n${F}`, /not closed/],
  [`${F}\nlog\nDONE WHEN:\n${F}\nmake\n${F}`, /not closed/],
  [`${F}\nRound.\nSCOPE: lib/\n${F}`, /wraps the whole packet/],
])("%j is refused", (text, cause) => {
  expect(() => read(text)).toThrow(cause);
});

test("flags add to the packet, and the agent sees them", () => {
  const packet = read("Round.\nScope: lib/", { scope: ["docs"], doneWhen: ["smoke exits 0", "It is\nNOTES:\nquick"] });
  expect(meaning(packet).slice(0, 3)).toEqual(["+lib/", "+docs", "$ smoke"]);
  expect(meaning(packet).at(-1)).toContain("quick");
  expect(packet.text).toBe(
    "Round.\nScope: lib/\n\nSCOPE:\n- docs\n\nDONE WHEN:\n- smoke exits 0\n- It is\n  NOTES:\n  quick\n",
  );
});

test.each(["", " ", "- [ ]"])("a flag that says nothing (%j) is refused", (value) => {
  expect(() => read("Round.", { scope: [value] })).toThrow(/--scope is empty/);
});

test("each line has its readings", () => {
  expect(read("Scope: lib/ except lib/gen/\nDone when: smoke exits 2 and a.md exists").readings).toEqual([
    { section: "scope", text: "lib/ except lib/gen/", as: "allow", meaning: "allows lib/" },
    { section: "scope", text: "lib/ except lib/gen/", as: "forbid", meaning: "forbids lib/gen/" },
    { section: "done_when", text: "smoke exits 2", as: "command", meaning: "runs `smoke` and expects exit 2" },
    { section: "done_when", text: "a.md exists", as: "file", meaning: "a.md must exist" },
  ]);
});

test("a large packet is read to its end", () => {
  const text = `INPUT:\n${"a (long) 'line' ".repeat(250_000)}\nDONE WHEN: smoke exits 0`;
  expect(meaning(read(text))).toEqual(["$ smoke"]);
});
