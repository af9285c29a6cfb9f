import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fillSeats } from "../../src/agents/panel.ts";
import { haveAgreed, ruleOnDebate } from "../../src/decision/debate.ts";
import { afterReview } from "../../src/decision/second-opinion.ts";
import { ruleOnFresh, ruleOnVerdicts } from "../../src/decision/verdicts.ts";
import { review } from "./facts.ts";

const told = (ruling) => ruling && [ruling.decision, ...ruling.reasons.map(({ code }) => code)].join(" ");
/** `+` clears, `-` blocks, and `~` has a low finding. */
const verdicts = (signs) => [...signs].map((sign) => review({ "-": "high", "~": "low" }[sign]));
const SPLIT = "escalate review_split review_findings";

describe("several verdicts", () => {
  test.for([
    ["+~", 2, "unanimous", "approve"],
    ["--", 2, "unanimous", "reject review_findings"],
    ["++-", 3, "unanimous", SPLIT],
    ["+-", 1, "unanimous", SPLIT],
    ["+", 2, "unanimous", "escalate review_unavailable"],
    ["-", 2, "unanimous", "reject review_findings"],
    ["", 1, "unanimous", "escalate review_unavailable"],
    ["++-", 3, "majority", "approve"],
    ["+--", 3, "majority", "reject review_findings"],
    ["+-", 2, "majority", SPLIT],
    ["++", 3, "majority", "approve"],
    ["++", 4, "majority", "escalate review_unavailable"],
    ["-", 3, "majority", "escalate review_unavailable review_findings"],
  ])("%j of %i, %s: %s", ([signs, reviewers, consensus, expected]) => {
    expect(told(ruleOnVerdicts(verdicts(signs), { reviewers, consensus }))).toBe(expected);
  });

  test.for([
    ["+", "+", "approve"],
    ["-", "-", "reject review_findings"],
    ["-", "+++", SPLIT],
    ["+", "-", SPLIT],
    ["+", "", "escalate review_unavailable"],
    ["", "+", "approve"],
  ])("kept %j and fresh %j: %s", ([kept, fresh, expected]) => {
    const quorum = { reviewers: fresh.length || 1, consensus: "majority" };
    expect(told(ruleOnFresh(verdicts(kept), verdicts(fresh), quorum))).toBe(expected);
  });

  test("their order does not matter, and neither silence nor a finding ever helps to approve", () => {
    const quorums = fc.record({
      reviewers: fc.integer({ min: 1, max: 10 }),
      consensus: fc.constantFrom("unanimous", "majority"),
    });
    const signs = fc.array(fc.constantFrom(..."+-~"), { maxLength: 10 });
    const holds = (given, quorum) => {
      const decide = (some, asked = quorum) => ruleOnVerdicts(verdicts(some), asked).decision;
      expect(decide(given.toReversed())).toBe(decide(given));
      if (decide(given) === "approve") return;
      expect(decide([...given, "-"])).not.toBe("approve");
      expect(decide(given, { ...quorum, reviewers: quorum.reviewers + 1 })).not.toBe("approve");
    };
    fc.assert(fc.property(signs, quorums, holds), { seed: 4 });
  });
});

test.for([
  ["approve", { approved: true }, "reject review_findings", "reject review_findings"],
  ["approve", { approved: true }, SPLIT, SPLIT],
  ["escalate land_conflict", { approved: true }, "reject review_findings", "reject review_findings"],
  ["escalate partial", {}, "reject review_findings", "escalate partial review_findings"],
  ["approve", { approved: true }, "escalate review_unavailable", undefined],
  ["approve", { approved: true }, "approve", undefined],
  ["escalate review_unavailable", {}, "approve", "approve"],
  ["escalate review_unavailable", { kind: "batch" }, "approve", undefined],
  ["escalate timeout", {}, "approve", undefined],
  ["reject review_findings", {}, "approve", undefined],
  [SPLIT, {}, "approve", undefined],
  ["reject review_findings", { kind: "plan", revised: true }, "approve", "approve"],
  ["escalate partial review_findings", { kind: "plan", revised: true }, "approve", undefined],
])("a session that ended in %s with %j, reviewed as %s, becomes %s", ([ended, state, outcome, expected]) => {
  const ruling = (text) => {
    const [decision, ...codes] = text.split(" ");
    return { decision, reasons: codes.map((code) => ({ code, message: "" })) };
  };
  const judged = { kind: "run", approved: false, revised: false, ruling: ruling(ended), ...state };
  expect(told(afterReview(judged, ruling(outcome)))).toBe(expected);
});

test.for([
  ["APPROVE APPROVE", true, "approve"],
  ["REJECT REJECT", true, "reject debate_rejected"],
  ["REVISE REVISE", true, "escalate debate_unsettled"],
  ["APPROVE REVISE", false, "escalate debate_unsettled"],
  ["APPROVE REJECT REJECT APPROVE", false, "escalate debate_unsettled"],
  ["REJECT APPROVE APPROVE APPROVE", true, "approve"],
  ["APPROVE", false, "escalate debate_unsettled"],
])("a debate that went %s", ([course, agreed, expected]) => {
  const statements = course.split(" ").map((verdict, index) => {
    return { verdict, side: "AB"[index % 2], round: 1 + (index >> 1), tool: "t", keyPoints: [`point ${index}`] };
  });
  expect([haveAgreed(statements), told(ruleOnDebate(statements))]).toEqual([agreed, expected]);
});

test.for([
  [2, [], "a1 b1"],
  [5, [], "a1 b1 c1 a2 b1"],
  [2, ["a"], "b1 c1"],
])("%i seats, after the families %j, go to %s", ([amount, taken, expected]) => {
  const tools = ["a1", "a2", "b1", "c1"].map((tool) => ({ tool, family: tool[0] }));
  const seats = fillSeats(tools, amount, taken);
  expect(seats.map(([{ tool }]) => tool).join(" ")).toBe(expected);
  for (const seat of seats) expect(new Set(seat)).toEqual(new Set(tools));
});

test("one kept verdict is enough to agree with a larger panel", () => {
  expect(told(ruleOnFresh(verdicts("+"), verdicts("++"), { reviewers: 2, consensus: "unanimous" }))).toBe("approve");
});

test("debaters who have said nothing have not agreed", () => {
  expect(haveAgreed([])).toBe(false);
});

test("a clean review does not lift findings that came with a missing verdict", () => {
  const ruling = ruleOnVerdicts(verdicts("-"), { reviewers: 3, consensus: "majority" });
  expect(told(ruling)).toBe("escalate review_unavailable review_findings");
  const judged = { kind: "run", ruling, approved: false, revised: false };
  expect(afterReview(judged, { decision: "approve", reasons: [] })).toBeUndefined();
});
