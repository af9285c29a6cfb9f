import { expect, test } from "vitest";
import { objections } from "../../src/decision/precedent.ts";

const BLOCKS = { verdict: "HAS_ISSUES", findings: [{ severity: "high", summary: "Bad" }], subject: "first" };
const CLEARS = { verdict: "CLEAN", findings: [], subject: "first" };
const blocked = { reviews: [BLOCKS] };
const rejected = { rejection: "No" };

test.for([
  ["a block", [blocked], "blocks doubts"],
  ["a block on another base", [{ ...blocked, sameTrees: false }], "doubts"],
  [
    "a block, and an approval that never heard it",
    [blocked, { reviews: [CLEARS], approvedBy: "runner" }],
    "blocks doubts",
  ],
  ["a block that was outvoted", [{ reviews: [BLOCKS, CLEARS, CLEARS], approvedBy: "runner" }], ""],
  [
    "a block that a follow-up's review cleared",
    [blocked, { reviews: [BLOCKS, { ...CLEARS, subject: "second" }], approvedBy: "runner" }],
    "",
  ],
  ["a block that the manager overruled", [blocked, { ...blocked, approvedBy: "manager" }], "doubts"],
  ["a rejection, and the runner's approval", [rejected, { approvedBy: "runner" }], "rejected"],
  ["a rejection after the manager's approval", [{ approvedBy: "manager" }, rejected], "rejected"],
  ["a rejection that the manager took back", [rejected, { approvedBy: "manager" }], ""],
  ["a rejection, and a landing since", [rejected, { approvedBy: "runner", landed: true }], ""],
])("%s", ([, sessions, expected]) => {
  const found = objections(
    sessions.map((each, index) => ({ session: `s${index}`, at: `${index}`, reviews: [], sameTrees: true, ...each })),
  );
  const held = [found.blocking.length && "blocks", found.doubts.length && "doubts", found.rejected && "rejected"];
  expect(held.filter(Boolean).join(" ")).toBe(expected);
});
