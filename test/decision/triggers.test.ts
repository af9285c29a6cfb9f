import { expect, test } from "vitest";
import { reviewTriggers } from "../../src/decision/triggers.ts";
import { check, evidence, failed } from "./facts.ts";

const settings = { when: "auto", tool: "auto", small: { files: 2, lines: 10 } };
const plain = {
  evidence: evidence(),
  asked: false,
  settings,
  risksStated: true,
  criteria: [],
  mayLeaveNoChange: false,
  blockedBefore: false,
  followUpIgnored: false,
  deletesUncommitted: [],
};
const measured = (changes) => ({ evidence: evidence(changes) });
const changed = (change) => ({ evidence: evidence({}, change) });

test.for([
  ["a small, proven change", {}],
  ["a change at both limits", changed({ files: ["a", "b"], added: 5, removed: 5 })],
  ["a picture", changed({ binary: ["logo.png"] })],
  ["no change, where none is needed", { evidence: evidence({ checks: [] }, { files: [] }), mayLeaveNoChange: true }],
  ["work with no objective that a command passed", { ...measured({ checks: [] }), commandPassed: true }],
  ["an ignored follow-up, with reviews off", { followUpIgnored: true, settings: { ...settings, tool: "none" } }],
])("%s needs no review", ([, changes]) => {
  expect(reviewTriggers({ ...plain, ...changes })).toEqual([]);
});

test.for([
  ["it was asked for", { asked: true }],
  ["it was asked for", { settings: { ...settings, when: "always" } }],
  ["the last review had blocking findings", { blockedBefore: true }],
  ["the checks themselves were touched (a.test.js)", measured({ checkFiles: ["a.test.js"] })],
  ["a sensitive path changed (auth.js)", measured({ sensitive: ["auth.js"] })],
  ["nothing proves the change", measured({ checks: [check({ passedOnBase: true })] })],
  ["nothing proves the change", measured({ checks: [check({ passedOnBase: null })] })],
  ["nothing proves the change", measured({ checks: [failed()] })],
  ["no command checked it", { commandPassed: false }],
  ["the task left no change", changed({ files: [] })],
  ["a criterion needs judging", { criteria: ["It reads well"] }],
  ["not small (3 files, 2 lines)", changed({ files: ["a", "b", "c"] })],
  ["not small (1 file, 11 lines)", changed({ added: 5, removed: 6 })],
  ["cannot be counted (a.js)", changed({ binary: ["a.js"] })],
  ["a link leads out of the repository (data)", measured({ outwardLinks: ["data"] })],
  ["has not committed (notes.md)", { deletesUncommitted: ["notes.md"] }],
  ["no other checkout will have (/tmp/data.json)", { leftovers: ["/tmp/data.json"] }],
  ["the follow-up changed nothing", { followUpIgnored: true }],
  ["leaves out risks_identified", { risksStated: false }],
])("a review is needed: %s", ([why, changes]) => {
  expect(reviewTriggers({ ...plain, ...changes })).toEqual([expect.stringContaining(why)]);
});
