import { expect, test } from "vitest";
import { scorecardOf } from "../../src/report/scorecard.ts";
import { marksOf } from "../../src/session/marks.ts";
import { APPROVED, attempt, closed, recordOf, reviewed } from "../support/record.ts";

const check = (more) => ({ checks: [{ text: "t", source: "done_when", passed: false, ...more }] });
const score = (...sessions) => scorecardOf(sessions.map((events) => marksOf(recordOf({}, events))));
const RESUMED = { type: "resumed" };
const FOLLOW_UP = { type: "dispatched" };

test("the figures of five known sessions", () => {
  const big = (more) => attempt({ model: "big", ...more });
  expect(
    score(
      [big({ cost: 1, found: check() }), big({ cost: 0.5, seconds: 20 }), APPROVED, closed("approve")],
      [big({ cost: 0.25 }), { type: "spent", usage: { cost_usd: 9 } }, reviewed("high"), closed("reject")],
      [big({ status: "needs_clarification" }), closed("escalate")],
      [big({ cost: 0.25 }), reviewed("low"), APPROVED, closed("approve")],
      [attempt({ model: "small", seconds: 3 }), APPROVED, closed("approve")],
    ),
  ).toEqual([
    {
      tool: "acme",
      model: "big",
      sessions: 4,
      approved: 2,
      rejected: 1,
      escalated: 1,
      approval_rate: 0.5,
      claims: 4,
      overruled: 2,
      overruled_rate: 0.5,
      overruled_by: { check_failed: 1, review_findings: 1 },
      attempts: 5,
      seconds: 60,
      cost_usd: 2,
      costed_attempts: 4,
    },
    {
      tool: "acme",
      model: "small",
      sessions: 1,
      approved: 1,
      rejected: 0,
      escalated: 0,
      approval_rate: 1,
      claims: 1,
      overruled: 0,
      overruled_rate: 0,
      overruled_by: {},
      attempts: 1,
      seconds: 3,
      cost_usd: null,
      costed_attempts: 0,
    },
  ]);
});

test.for([
  [
    "a manager's approval",
    [attempt({ found: check() }), closed("reject"), RESUMED, closed("approve", "", "manager")],
    0,
    1,
  ],
  [
    "discarding approved work",
    [attempt(), APPROVED, closed("approve"), RESUMED, closed("reject", "", "manager")],
    1,
    0,
  ],
  ["a landing that conflicts", [attempt(), APPROVED, closed("escalate", "land_conflict")], 1, 0],
  [
    "a gate that was broken before",
    [attempt({ found: check({ source: "gate", passedOnBase: false }) }), closed("escalate")],
    0,
    0,
  ],
  ["a missing reviewer", [attempt(), closed("escalate", "review_unavailable")], 0, 0],
  [
    "a question, answered",
    [attempt({ status: "needs_clarification" }), closed("escalate"), FOLLOW_UP, attempt(), APPROVED],
    1,
    0,
  ],
  ["a later review that blocks", [attempt(), APPROVED, closed("approve"), reviewed("high"), closed("reject")], 0, 1],
  ["a later review that clears", [attempt(), closed("escalate"), reviewed(), APPROVED, closed("approve")], 1, 0],
  ["two faults in one claim", [attempt({ found: { ...check(), falseClaims: ["No"] } }), closed("reject")], 0, 1],
])("%s", ([, events, approved, overruled]) => {
  expect(score(events)).toMatchObject([{ sessions: 1, claims: 1, approved, overruled }]);
});

test("a session belongs to the tool that ended it, and each attempt to the tool that made it", () => {
  const failed = attempt({ tool: "first", status: null, seconds: 2 });
  expect(score([failed, attempt({ tool: "second" }), APPROVED])).toMatchObject([
    { tool: "second", sessions: 1, approval_rate: 1, attempts: 1 },
    { tool: "first", sessions: 0, approval_rate: null, overruled_rate: null, attempts: 1, seconds: 2 },
  ]);
});

test("an attempt that never named its model counts for the one that its session used", () => {
  expect(score([attempt({ status: null }), attempt({ model: "big" }), APPROVED])).toMatchObject([
    { model: "big", attempts: 2 },
  ]);
});
