import { expect, test } from "vitest";
import { batchReasons } from "../../src/decision/batch.ts";

const reason = (code) => code && { code, message: "Why" };
const task = ([decision, code]) => ({ name: "a", session: "s", decision, reason: reason(code) });

test.for([
  ["all are approved", [["approve"], ["approve"]], undefined, []],
  ["one is rejected", [["approve"], ["reject", "check_failed"]], undefined, ["check_failed"]],
  ["one never ran", [["approve"], [null]], undefined, ["interrupted"]],
  [
    "questions come first, then what stopped the batch, and last what that caused",
    [
      ["escalate", "timeout"],
      ["reject", "check_failed"],
      ["escalate", "needs_clarification"],
    ],
    "timeout",
    ["needs_clarification", "timeout", "check_failed", "timeout"],
  ],
])("a batch's reasons: %s", ([, tasks, stopped, codes]) => {
  expect(batchReasons(tasks.map(task), reason(stopped)).map(({ code }) => code)).toEqual(codes);
});
