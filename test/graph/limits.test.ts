// When a batch holds back, gives up or fails. What holds for any graph is in drive.test.ts.
import { setImmediate as moment } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { drive } from "../../src/graph/drive.ts";
import { findCycle } from "../../src/graph/schedule.ts";

/** `ab` is the task a, which depends on b. */
const graphOf = (text) => text.split(" ").map(([name, ...dependsOn]) => ({ name, dependsOn }));
const refusal = { reasons: [{ code: "check_failed", message: "" }] };
const broken = () => Promise.reject(new Error("broken"));

/** A commit is the names of the tasks in it. */
function batch(graph, changes = {}, course = {}) {
  const crew = {
    paused: () => false,
    work: vi.fn(async (name) => ({ decision: "approve", attempts: 1, change: name })),
    merge: async (name, onto) => ({ commit: onto.commit + name, tree: "" }),
    check: async (_, { merged }) => merged,
    withdraw: vi.fn(),
    settle() {},
    ...changes,
  };
  const usual = { tip: { commit: "", tree: "" }, results: [], attempts: 1, most: { tasks: 1, checks: 1 } };
  return { ...crew, ended: drive({ graph: graphOf(graph), ...usual, ...course }, crew) };
}

test("the head of the longest chain starts first", async () => {
  expect((await batch("x yx a da ba cb").ended).tip.commit).toBe("axbydc");
});

test("a task that has ended is not run again, and none starts in a pause", async () => {
  expect((await batch("a ba", {}, { results: [["a", "approve"]] }).ended).tip.commit).toBe("b");
  expect((await batch("a", { paused: () => true }).ended).results).toEqual([]);
});

test("a change that was not approved stays off the stack", async () => {
  const work = async (name) => ({ decision: "escalate", attempts: 1, change: name });
  expect(await batch("a", { work }).ended).toMatchObject({ tip: { commit: "" }, results: [["a", "escalate"]] });
});

test("a refused change loses its approval, and goes back with the attempts that are left, at least one fewer", async () => {
  const spent = [2, 0, 2];
  const work = vi.fn(async (name) => ({ decision: "approve", attempts: spent.shift(), change: name }));
  const { ended, withdraw } = batch("a", { work, check: async () => refusal }, { attempts: 5 });
  expect((await ended).results).toEqual([["a", "reject"]]);
  expect(work.mock.calls.map(([, { attempts }]) => attempts)).toEqual([5, 3, 2]);
  expect(withdraw.mock.calls).toEqual(Array(3).fill(["a", refusal.reasons]));
});

test.for(["merge", "check"])("an error in a %s is thrown, and no other task starts", async (step) => {
  const { ended, work } = batch("a b", { [step]: broken });
  await expect(ended).rejects.toThrow("broken");
  expect(work).toHaveBeenCalledOnce();
});

test("no more commits are checked side by side than allowed", async () => {
  let [now, most] = [0, 0];
  async function check(_, { merged }) {
    most = Math.max(most, ++now);
    await moment();
    now--;
    return merged;
  }
  await batch("a b c d", { check }, { most: { tasks: 4, checks: 2 } }).ended;
  expect(most).toBe(2);
});

test("a check that built on a refused change is stopped, and waited for", async () => {
  let stopped;
  async function check(name, { merged }, signal) {
    await moment();
    if (merged.commit === "ab") {
      for (let turn = 0; turn < 10; turn++) await moment();
      stopped = signal.aborted;
    }
    return name === "a" ? refusal : merged;
  }
  expect((await batch("a b", { check }, { most: { tasks: 2, checks: 2 } }).ended).tip.commit).toBe("b");
  expect(stopped).toBe(true);
});

test("a cycle is named without the tasks that only wait for it", () => {
  expect(findCycle(graphOf("xa ab ba"))).toEqual(["a", "b", "a"]);
});
