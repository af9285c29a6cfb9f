import fc from "fast-check";
import { expect, test } from "vitest";
import { EMPTY_BOARD, withRow } from "../../src/org/lanes/board.ts";
import { stamped, underCeiling } from "../../src/org/lanes/handover.ts";
import { keyOf } from "../../src/org/lanes/keys.ts";
import { liveRows } from "../../src/org/lanes/legacy.ts";
import { field, formatOwner, parseOwner } from "../../src/org/lanes/owner.ts";
import { cellsOf, linesOf } from "../../src/org/lanes/page.ts";

const SEEDED = { seed: 7, numRuns: 200 };
const text = fc.string({ unit: fc.constantFrom("a", "é", " ", "|", "\\", "\n", "\r", "`", "<", "\u001b", "\u2028") });
const row = (session, task = "Work") => ({ role: "web", session, task, files: "a.js", status: "editing" });

test("a key is the path with __ for /, and a long one still fits a file name and stays distinct", () => {
  expect(["src/a b/c.js", "pkg/__init__.py", "@db"].map(keyOf)).toEqual(["src__a b__c.js", "pkg____init__.py", "@db"]);
  const long = ["a", "b"].map((name) => keyOf(`${"é/".repeat(200)}${name}`));
  expect(long.map((key) => Buffer.byteLength(key) <= 255)).toEqual([true, true]);
  expect(long[0]).not.toBe(long[1]);
});

test("an owner line has five fields whatever the task holds", () => {
  const property = fc.property(text, (task) => {
    const owner = { id: "csa-1a2b", role: "web", task, status: "editing", time: "2030-01-01T00:00:00Z" };
    expect(formatOwner(owner)).toMatch(/^([^|\n]*\|){4}[^|\n]*\n$/);
    expect(parseOwner(formatOwner(owner))).toEqual({ ...owner, task: field(task) });
  });
  fc.assert(property, SEEDED);
});

test.each([
  ["\uFEFFx-1a2b|web|a | b|editing|2030-01-01 10:00\r\n", { id: "x-1a2b", task: "a | b", time: "2030-01-01 10:00" }],
  ["x-1a2b | web | Fix it | awaiting-review", { task: "Fix it", status: "awaiting-review", time: "" }],
  ["x-1a2b | we", { id: "x-1a2b", task: "", status: "" }],
])("another tool's owner line %j is read", (line, owner) => {
  expect(parseOwner(line)).toMatchObject(owner);
});

test("a row is one line of five cells, and clearing it gives back the board as it was", () => {
  const board = `${withRow(EMPTY_BOARD, "x-0001", row("x-0001"))}\nAsk in the chat | not here.\n`;
  const property = fc.property(text, text, (first, second) => {
    const set = [first, second].reduce((page, task) => withRow(page, "csa-1a2b", row("csa-1a2b", task)), board);
    const added = linesOf(set).filter((line) => !linesOf(board).includes(line));
    expect(added.map((line) => cellsOf(line).length)).toEqual([5]);
    expect(set).toContain(`editing |\n${added[0]}\n\nAsk`);
    expect(withRow(set, "csa-1a2b")).toBe(board);
  });
  fc.assert(property, SEEDED);
});

test("a board keeps the columns that people gave it, and gets a table if it has none", () => {
  const board = "**Session** | Status | Desk\n:-- | --- | ---\n`csa-1a2b` | old | window\n";
  expect(linesOf(withRow(board, "csa-1a2b", row("csa-1a2b"))).at(-1)).toBe("| csa-1a2b | editing | window |");
  expect(withRow("Notes\n```\n| Session |\n|---|\n", "x-1", row("x-1"))).toMatch(/^Notes\n.*```\n\n\| Role .*x-1/s);
});

test.each([
  ["# Locks\n\n| File | Session | Status |\n|---|---|---|\n", 0],
  ["| File | Session | Status |\n|:--|--|--|\n| - | — | |\n| _(none)_ | | |\n<!-- | a.js | x-1a2b | editing | -->", 0],
  ["| File | Session | Status |\n|---|---|---|\n| a.js | x-1a2b | Released |\n| done | x-1a2b | editing |\n", 1],
  ["a.js | x-1a2b | editing\n- b.js, held by codex-07aa\n- Keep this table short.\n", 2],
])("the older table %j has %i live rows", (table, live) => {
  expect(liveRows(table)).toHaveLength(live);
});

test("a stamp replaces the one before, and a note goes under the title", () => {
  const before = ["---", "a: 1", "---", "Session: x-0001 | Old", "", "# Web", "", "Session: notes are mine."];
  expect(stamped(before, { stamp: "x-0002 | New", note: "Next: tests" }).join("\n")).toBe(
    "---\na: 1\n---\nSession: x-0002 | New\n\n# Web\n\nNext: tests\n\nSession: notes are mine.",
  );
});

test("a handover is held to 120 lines, and no line is lost", () => {
  const lines = fc.array(fc.constantFrom("", "text", "more", "# Title", "```"), { maxLength: 300, size: "max" });
  const property = fc.property(lines, (given) => {
    const { kept, moved } = underCeiling(given, "Continued.");
    expect(kept.length).toBeLessThanOrEqual(120);
    expect(given.length > 120 ? [...kept.slice(0, -2), ...moved] : kept).toEqual(given);
  });
  fc.assert(property, SEEDED);
});
