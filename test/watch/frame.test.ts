import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { clock, dollars } from "../../src/system/figures.ts";
import { frameOf } from "../../src/watch/frame.ts";
import { statusLine } from "../../src/watch/status.ts";
import { bar, plain } from "../../src/watch/style.ts";

const branch = (more) => ({
  session: "k7tq2xw9bd",
  kind: "run",
  phase: "working",
  attempt: 2,
  tool: "claude-code",
  action: "Bash npm test",
  seconds: 65,
  quiet_seconds: 3,
  cost_usd: 0.42,
  tasks: null,
  title: "Fix the rounding",
  role: null,
  standing: "running",
  landing: null,
  reason: null,
  judges: [],
  children: [],
  omitted: {},
  ...more,
});

const boardWith = (text) => {
  const judge = {
    job: "review",
    tool: "codex",
    verdict: null,
    action: null,
    seconds: 9,
    quiet_seconds: 1,
    cost_usd: null,
  };
  const done = { phase: "done", action: null, cost_usd: null, title: text };
  const child = branch({ ...done, session: "m3hw8c5zrp", standing: "reject", reason: "check_failed: No." });
  return {
    running: [branch({ role: "api", children: [child], omitted: { approve: 7 }, judges: [judge] })],
    questions: [{ session: "x92dn4vbtk", title: text, questions: [`${text}?`], next: "csa run --session x92dn4vbtk" }],
    finished: [branch({ ...done, session: "x92dn4vbtk", standing: "approve", landing: "landed" })],
    omitted: { questions: 0, finished: 4 },
    roles: [
      { name: "api", reports_to: "lead", unread_signals: 0 },
      { name: "lead", reports_to: null, unread_signals: 2 },
    ],
    roles_problem: null,
  };
};

test("a wide frame", () => {
  expect(`\n${frameOf(boardWith("Add a flag"), 100, plain).join("\n")}\n`).toMatchInlineSnapshot(`
    "
    1 session running · $0.42 so far · 1 waiting for an answer

    RUNNING       STATE       TOOL          TIME  QUIET   COST  TASK
    k7tq2xw9bd    working #2  claude-code  1m05s     3s  $0.42  [api] Fix the rounding
    │ Bash npm test
    ├ m3hw8c5zrp  reject      claude-code  1m05s                Add a flag
    │   check_failed: No.
    ├ 7 more                                                    7 approve
    └ reviewer    reviewing   codex           9s     1s

    WAITING FOR AN ANSWER
    x92dn4vbtk  Add a flag
      ? Add a flag?
        csa run --session x92dn4vbtk

    ROLES
    lead   idle · 2 unread signals
      api  1 running

    FINISHED      STATE       TOOL          TIME  QUIET   COST  TASK
    x92dn4vbtk    landed      claude-code  1m05s                Add a flag
    4 more: csa session list
    "
  `);
});

test("a narrow frame keeps the state, the silence and the cost", () => {
  expect(frameOf(boardWith("Add a flag"), 40, plain).slice(3, 6)).toMatchInlineSnapshot(`
    [
      "k7tq2xw9bd   working #2    3s $0.42",
      "│ [api] Fix the rounding",
      "│ Bash npm test",
    ]
  `);
});

test("no line is wider than the terminal, and no question is cut", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b ", "漢", "👩‍💻", "é"), minLength: 1, maxLength: 90 });
  const fits = (title, width) => {
    const lines = frameOf(boardWith(title), width, plain);
    for (const line of [...lines, statusLine(branch({ action: title }), 0, width, plain)])
      expect(stringWidth(line)).toBeLessThanOrEqual(width);
    expect(lines.join("").replaceAll(" ", "")).toContain(`?${title.replaceAll(" ", "")}?`);
  };
  fc.assert(fc.property(text, fc.integer({ min: 10, max: 160 }), fits), { seed: 1, numRuns: 40 });
});

test("a bar keeps its width, and shows every outcome that there is", () => {
  const amount = fc.oneof(fc.nat(2), fc.nat(500));
  const shows = ([approved, failed, running, waiting], width) => {
    const total = approved + failed + running + waiting;
    fc.pre(total > 0);
    const drawn = bar({ total, approved, failed, running }, width, plain);
    expect(drawn).toHaveLength(width + 2);
    expect([..."█x▒·"].map((mark) => drawn.includes(mark))).toEqual([approved, failed, running, waiting].map(Boolean));
  };
  fc.assert(fc.property(fc.tuple(amount, amount, amount, amount), fc.integer({ min: 4, max: 24 }), shows), { seed: 1 });
});

test("times and costs", () => {
  expect([0, 59.9, 65, 3600, 86_399, 270_000].map(clock)).toEqual(["0s", "59s", "1m05s", "1h00m", "23h59m", "3d03h"]);
  expect([0, 0.001, 12.346].map(dollars)).toEqual(["$0.00", "<$0.01", "$12.35"]);
});
