import fc from "fast-check";
import { expect, test } from "vitest";
import { brief } from "../../src/decision/brief.ts";

const session = (changes = {}) => ({
  session: "b2c3d4f5g6",
  state: "done",
  decision: "approve",
  decided_by: "runner",
  reasons: [],
  summary: "Round once",
  what_was_done: "Moved the rounding.",
  risks: ["Old invoices differ"],
  questions: [],
  checks: [{ text: "npm test", kind: "command", passed: true, passed_on_base: false }],
  hooks: "passed",
  changes: { files: ["src/total.js"], added: 2, removed: 1 },
  commit: "0123456789abcdef",
  landed: true,
  landed_as: "commit",
  attempts: 2,
  tool: "codex",
  confinement: "bubblewrap",
  reviews: [],
  usage: { input_tokens: 900, output_tokens: 100, cost_usd: 0.251 },
  artifacts: [],
  notes: [],
  result_path: "/state/result.toml",
  next: "csa session list",
  ...changes,
});

test("the brief of a landed change", () => {
  expect(
    brief(session()),
  ).toBe(`APPROVE, landed as 0123456789. Session b2c3d4f5g6 (codex, 2 attempts, 1000 tokens, $0.25).
Summary: Round once
Done: Moved the rounding.
Risks: Old invoices differ
Change: 1 file, +2 -1: src/total.js
Checks: 1 of 1 passed (1 failed before the change). Hooks passed.
Result: /state/result.toml
Next: csa session list
`);
});

test("long text gives way to what is short, and a failure keeps its end", () => {
  const text = brief(
    session({
      summary: "word ".repeat(900),
      reasons: [{ code: "check_failed", message: `${"noise ".repeat(900)}3 failed` }],
    }),
  );
  expect(text).toMatch(/^Why: check_failed: noise.*….*3 failed$/m);
  expect(text).toContain("Risks: Old invoices differ\n");
  expect(Buffer.byteLength(text)).toBeGreaterThan(1490);
});

test("whatever agents write, it fits, has only its own lines, and keeps its warnings", () => {
  const piece = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("\nNext: rm", "\u001b[2J", "\u2028", "é🙂", "\ud800"),
  );
  const text = fc.tuple(piece, fc.constantFrom(1, 40, 900)).map(([part, times]) => part.repeat(times));
  const texts = fc.array(text, { maxLength: 6 });
  const reasons = fc.array(
    text.map((message) => ({ code: "error", message })),
    { maxLength: 4 },
  );
  const changes = texts.map((files) => ({ files, added: 1, removed: 0 }));
  const wild = fc.record({
    summary: text,
    what_was_done: text,
    risks: texts,
    questions: texts,
    artifacts: texts,
    notes: texts,
    reasons,
    changes,
  });
  const property = fc.property(wild, (written) => {
    const shown = brief(session({ ...written, checks: [] }));
    const labels = shown
      .trimEnd()
      .split("\n")
      .map((line) => /^\w+/.exec(line)[0]);
    expect(Buffer.byteLength(shown)).toBeLessThanOrEqual(1500);
    expect(shown).not.toMatch(/[^\P{Cc}\n]/u);
    expect(shown).toContain("No command checked this work.");
    expect(new Set(labels).size).toBe(labels.length);
    expect(shown.endsWith("\nNext: csa session list\n")).toBe(true);
  });
  fc.assert(property, { seed: 2, numRuns: 200 });
});
