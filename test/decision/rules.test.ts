import fc from "fast-check";
import { expect, test } from "vitest";
import { awaitsReview, decide } from "../../src/decision/rules.ts";
import { check, evidence, facts, failed, reading, review } from "./facts.ts";

const refused = (code) => ({ reading: { refusal: { code, message: "Why" } }, evidence: undefined });
const measured = (changes) => ({ evidence: evidence(changes) });
const outcome = (given) => {
  const { decision, reasons } = decide(given);
  return [decision, ...reasons.map(({ code }) => code)].join(" ");
};
const triggers = ["it was asked for"];

const TABLE = [
  ["nothing wrong", {}, "approve"],
  ["a crash after a good report", { crash: "exit 1" }, "approve"],
  ["no report", refused("report_missing"), "retry report_missing"],
  ["no report, and one attempt left", { ...refused("report_missing"), attemptsLeft: 1 }, "retry report_missing"],
  ["a bad report", refused("report_invalid"), "retry report_invalid"],
  ["a bad report and a crash", { ...refused("report_invalid"), crash: "exit 1" }, "retry report_invalid"],
  ["a wrong nonce", refused("nonce_mismatch"), "retry nonce_mismatch"],
  ["a crash with no report", { ...refused("report_missing"), crash: "exit 1" }, "escalate agent_failed"],
  ["partial", { reading: reading("partial") }, "escalate partial"],
  ["a question", { reading: reading("needs_clarification") }, "escalate needs_clarification"],
  ["an error", { reading: reading("error") }, "escalate error"],
  ["a timeout after a good report", { stopped: { code: "timeout", message: "" } }, "escalate timeout"],
  [
    "a kill with no report",
    { ...refused("report_missing"), stopped: { code: "cancelled", message: "" } },
    "escalate cancelled",
  ],
  ["an edit that was not saved", { unsaved: ["vendor/x"] }, "escalate unsaved_edit"],
  ["no evidence", { evidence: undefined }, "escalate interrupted"],
  ["an edit out of scope", measured({ outOfScope: ["b.js"] }), "retry out_of_scope"],
  ["a failed hook", measured({ hooks: { output: "", preexisting: false } }), "retry hook_failed"],
  ["a hook that failed before", measured({ hooks: { output: "", preexisting: true } }), "escalate preexisting_failure"],
  ["a DONE WHEN check that still fails", measured({ checks: [failed()] }), "retry check_failed"],
  [
    "a gate that the change broke",
    measured({ checks: [failed({ source: "gate", passedOnBase: true })] }),
    "retry check_failed",
  ],
  [
    "a gate not tried on the base",
    measured({ checks: [failed({ source: "gate", passedOnBase: undefined })] }),
    "retry check_failed",
  ],
  ["a gate that failed before", measured({ checks: [failed({ source: "gate" })] }), "escalate preexisting_failure"],
  [
    "an old failure beside the agent's own",
    measured({ checks: [failed(), failed({ source: "gate" })] }),
    "retry check_failed",
  ],
  [
    "a check that needs the network",
    measured({ checks: [failed({ source: "gate", needsNetwork: true })] }),
    "escalate needs_network",
  ],
  ["a false claim", measured({ falseClaims: ["No such commit"] }), "retry false_claim"],
  ["several faults", measured({ checks: [failed()], falseClaims: ["No"] }), "retry check_failed false_claim"],
  ["a needed review with no verdict", { triggers }, "escalate review_unavailable"],
  ["a verdict on another tree", { triggers, reviews: [review(undefined, "older")] }, "escalate review_unavailable"],
  ["a clean review", { triggers, reviews: [review()] }, "approve"],
  ["a low finding", { triggers, reviews: [review("low")] }, "approve"],
  ...["medium", "high", "critical"].map((severity) => [
    `a ${severity} finding`,
    { triggers, reviews: [review(severity)] },
    "retry review_findings",
  ]),
  ["reviewers who disagree", { triggers, reviews: [review(), review("high")] }, "escalate review_split"],
  [
    "a clean review of a failed check",
    { triggers, reviews: [review()], ...measured({ checks: [failed()] }) },
    "retry check_failed",
  ],
];

test.each(TABLE)("%s", (_, changes, expected) => {
  expect(outcome(facts(changes))).toBe(expected);
  expect(outcome(facts({ ...changes, attemptsLeft: 0 }))).toBe(expected.replace("retry", "reject"));
});

test.each([
  [{ tree: "tree", code: "check_failed" }, "reject"],
  [{ tree: "other", code: "check_failed" }, "retry"],
  [{ tree: "tree", code: "report_missing" }, "retry"],
])("after %j the same failure gives %s", (previous, decision) => {
  expect(decide(facts({ previous, ...measured({ checks: [failed()] }) })).decision).toBe(decision);
});

test("a reason holds the exact failure", () => {
  expect(decide(facts(measured({ checks: [failed()] }))).reasons[0].message).toBe(
    'The check "npm test" exited 1:\n2 failed',
  );
  expect(decide(facts({ reviews: [review("high")] })).reasons[0].message).toBe("[high] a.js:3 Off by one");
});

/** Mostly the harmless value, so that many cases come close to approval. */
const rarely = (harmless, ...others) =>
  fc.oneof({ weight: 7, arbitrary: fc.constant(harmless) }, fc.constantFrom(...others));
const maybe = fc.constantFrom(undefined, true, false);
const anyCheck = fc
  .record({
    passed: rarely(true, false),
    source: fc.constantFrom("done_when", "gate", "runner"),
    passedOnBase: maybe,
    needsNetwork: maybe,
  })
  .map(check);
const anyEvidence = fc
  .record({
    outOfScope: rarely([], ["b.js"]),
    hooks: rarely("passed", "none", { output: "", preexisting: true }, { output: "", preexisting: false }),
    checks: fc.array(anyCheck, { maxLength: 4 }),
    falseClaims: rarely([], ["No"]),
  })
  .map((changes) => evidence(changes));
const anyReview = fc
  .tuple(rarely(undefined, "low", "medium", "critical"), rarely("tree", "older"))
  .map((args) => review(...args));
const anyFacts = fc
  .record({
    stopped: rarely(undefined, { code: "timeout", message: "" }),
    crash: rarely(undefined, "exit 1"),
    reading: rarely(
      reading(),
      reading("partial"),
      reading("error"),
      refused("report_missing").reading,
      refused("nonce_mismatch").reading,
    ),
    unsaved: rarely([], ["x"]),
    evidence: fc.option(anyEvidence, { nil: undefined, freq: 12 }),
    triggers: fc.constantFrom([], triggers),
    reviews: fc.array(anyReview, { maxLength: 3 }),
    attemptsLeft: fc.nat(2),
    previous: rarely(undefined, { tree: "tree", code: "check_failed" }),
  })
  .map(facts);
const holds = (property) => fc.assert(fc.property(anyFacts, property), { seed: 6, numRuns: 3000 });

test("it approves exactly when nothing failed and every needed verdict is there", () => {
  let approvals = 0;
  holds((given) => {
    const { evidence: found } = given;
    const verdicts = given.reviews.filter(({ tree }) => tree === "tree");
    const sound =
      !given.stopped &&
      given.unsaved.length === 0 &&
      given.reading.report?.result.status === "success" &&
      found !== undefined &&
      found.outOfScope.length + found.falseClaims.length === 0 &&
      typeof found.hooks === "string" &&
      found.checks.every(({ passed }) => passed) &&
      (given.triggers.length === 0 || verdicts.length > 0) &&
      verdicts.every(({ findings }) => findings.every(({ severity }) => severity === "low"));
    approvals += Number(sound);
    expect(decide(given).decision === "approve").toBe(sound);
  });
  expect(approvals).toBeGreaterThan(200);
});

test("anything but approval has a reason, and there is no retry without an attempt left", () => {
  holds((given) => {
    const { decision, reasons } = decide(given);
    expect(reasons.length === 0).toBe(decision === "approve");
    expect(decision === "retry" && given.attemptsLeft === 0).toBe(false);
  });
});

test("a review is paid for only where a clean one would approve", () => {
  holds((given) => {
    const approvedWith = decide({ ...given, reviews: [...given.reviews, review()] }).decision === "approve";
    expect(awaitsReview(given)).toBe(approvedWith && decide(given).decision !== "approve");
  });
});
