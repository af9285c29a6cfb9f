import fc from "fast-check";
import { expect, test } from "vitest";
import { drawGraph } from "../../src/graph/draw.ts";
import { drive } from "../../src/graph/drive.ts";
import { findCycle, longestChainFirst, ready } from "../../src/graph/schedule.ts";

const settings = { seed: 4, numRuns: 300 };

/** Graphs in any order, whose tasks fail, conflict with or break each other, or get reformatted, at random. */
const graphs = fc
  .array(
    fc.record({
      edges: fc.uniqueArray(fc.nat(11), { maxLength: 3 }),
      fate: fc.constantFrom(...Array(5).fill("approve"), "nothing", "reject", "escalate"),
      conflictsWith: fc.nat(30),
      breaksWith: fc.nat(30),
      mends: fc.boolean(),
      reformatted: fc.boolean(),
      place: fc.nat(),
    }),
    { minLength: 1, maxLength: 12 },
  )
  .map((tasks) =>
    tasks
      .map((task, index) => ({
        ...task,
        name: `${index}`,
        dependsOn: task.edges.filter((other) => other < index).map(String),
      }))
      .sort((one, other) => one.place - other.place),
  );

/** A tree is the list of the tasks in it. */
const holds = (tip, name) => tip.tree.split(" ").some((part) => part.replace("*", "") === `${name}`);

async function simulate(graph, scheduler, { most = { tasks: 4, checks: 3 }, attempts = 2 } = {}) {
  const seen = { starts: [], stack: [], checked: new Set(), underWay: new Set(), widest: 0, ended: new Map() };
  const pause = () => scheduler.schedule(Promise.resolve());
  const clashes = ({ task, sentBack }, other, onto) => holds(onto, other) && !(sentBack && task.mends);
  const refusal = (code) => ({ reasons: [{ code, message: "" }] });
  const crew = {
    paused: () => false,
    async work(name, { tip, sentBack }) {
      const task = graph.find((each) => each.name === name);
      seen.widest = Math.max(seen.widest, seen.underWay.add(name).size);
      seen.starts.push({ task, from: tip(), ended: new Map(seen.ended) });
      await pause();
      const decision = task.fate === "nothing" ? "approve" : task.fate;
      return { decision, attempts: 1, change: task.fate === "approve" ? { task, sentBack } : undefined };
    },
    async merge(change, onto) {
      await pause();
      if (clashes(change, change.task.conflictsWith, onto)) return refusal("land_conflict");
      const tree = `${onto.tree} ${change.task.name}`;
      return { commit: tree, tree };
    },
    async check(change, { onto, merged }) {
      await pause();
      if (clashes(change, change.task.breaksWith, onto)) return refusal("check_failed");
      const tree = merged.tree + (change.task.reformatted ? "*" : "");
      seen.checked.add(tree);
      return { commit: tree, tree, parent: onto.tree };
    },
    withdraw: pause,
    settle(name, decision, passed) {
      expect(seen.ended.has(name)).toBe(false);
      seen.ended.set(name, decision);
      seen.underWay.delete(name);
      if (passed) seen.stack.push({ name, ...passed });
    },
  };
  const course = { graph, tip: { commit: "base", tree: "base" }, results: [], attempts, most };
  return { ...seen, ...(await scheduler.waitFor(drive(course, crew))), widest: seen.widest };
}

const forAnyRun = (check) =>
  fc.assert(
    fc.asyncProperty(graphs, fc.scheduler(), async (graph, scheduler) =>
      check(graph, await simulate(graph, scheduler)),
    ),
    settings,
  );

test("a task runs if and only if its dependencies were approved, and starts from their work", () =>
  forAnyRun((graph, { starts, ended, stack, widest }) => {
    for (const { name, dependsOn } of graph)
      expect(ended.has(name)).toBe(dependsOn.every((other) => ended.get(other) === "approve"));
    for (const { task, from, ended: before } of starts) {
      for (const other of task.dependsOn) {
        expect(before.get(other)).toBe("approve");
        expect(holds(from, other)).toBe(stack.some(({ name }) => name === other));
      }
    }
    expect(widest).toBeLessThanOrEqual(4);
  }));

test("the stack is one unbroken chain of trees that have each passed, with one commit for each approved change", () =>
  forAnyRun((graph, { stack, checked, ended, tip }) => {
    for (const [index, { parent, tree }] of stack.entries()) {
      expect(parent).toBe(stack[index - 1]?.tree ?? "base");
      expect(checked).toContain(tree);
    }
    expect(tip.tree).toBe(stack.at(-1)?.tree ?? "base");
    const approved = graph.filter(({ name, fate }) => fate === "approve" && ended.get(name) === "approve");
    expect(stack.map(({ name }) => name).sort()).toEqual(approved.map(({ name }) => name).sort());
  }));

test("a task is sent back only for what is really on the stack, and within its attempts", () =>
  forAnyRun((graph, { starts, tip, ended }) => {
    for (const task of graph) {
      const tries = starts.filter((start) => start.task === task).length;
      expect(tries).toBeLessThanOrEqual(2);
      if (tries === 2) expect(holds(tip, task.conflictsWith) || holds(tip, task.breaksWith)).toBe(true);
      if (tries > 0 && task.fate === "approve" && task.mends) expect(ended.get(task.name)).toBe("approve");
    }
  }));

test("a slow task holds up nobody but its dependents, and stacked commits are checked side by side", async () => {
  const graph = [["slow"], ["a"], ["b"], ["after", "a", "b"]].map(([name, ...dependsOn]) => ({ name, dependsOn }));
  const gate = () => {
    let open;
    return Object.assign(new Promise((resolve) => (open = resolve)), { open });
  };
  const [afterEnded, bChecked] = [gate(), gate()];
  const { results } = await drive(
    { graph, tip: { commit: "", tree: "" }, results: [], attempts: 1, most: { tasks: 4, checks: 2 } },
    {
      paused: () => false,
      work: async (name) => ({ decision: "approve", attempts: 1, change: name === "slow" ? await afterEnded : name }),
      merge: async (name, onto) => ({ commit: onto.commit + name, tree: "" }),
      async check(name, { merged }) {
        if (name === "a") await bChecked;
        if (name === "b") bChecked.open();
        return merged;
      },
      settle(name) {
        if (name === "after") afterEnded.open("slow");
      },
    },
  );
  expect(results.map(([, decision]) => decision)).toEqual(Array(4).fill("approve"));
});

test("what is ready depends on the graph and the results alone, longest chain first", () => {
  const graph = [["lone"], ["a"], ["b", "a"], ["c", "b"], ["d", "lone", "a"]].map(([name, ...dependsOn]) => ({
    name,
    dependsOn,
  }));
  const names = (results) => ready(longestChainFirst(graph), new Map(Object.entries(results))).map(({ name }) => name);
  expect(names({})).toEqual(["a", "lone"]);
  expect(names({ a: "approve", lone: "running" })).toEqual(["b"]);
  expect(names({ a: "escalate", lone: "approve" })).toEqual([]);
});

test("a cycle is found wherever an edge leads back, and the drawing has every task once", () =>
  fc.assert(
    fc.property(graphs, (graph) => {
      expect(findCycle(graph)).toEqual([]);
      expect(
        drawGraph(graph)
          .map(({ task }) => task.name)
          .sort(),
      ).toEqual(graph.map(({ name }) => name).sort());
      const late = graph.find(({ dependsOn }) => dependsOn.length > 0) ?? graph[0];
      const early = late.dependsOn[0] ?? late.name;
      const looped = graph.map((task) =>
        task.name === early ? { ...task, dependsOn: [...task.dependsOn, late.name] } : task,
      );
      const cycle = findCycle(looped);
      expect(cycle.length).toBeGreaterThan(1);
      expect(cycle.at(-1)).toBe(cycle[0]);
      for (const [index, name] of cycle.slice(0, -1).entries())
        expect(looped.find((task) => task.name === name).dependsOn).toContain(cycle[index + 1]);
    }),
    settings,
  ));

test("a task that is behind another waits for its end, unless that will never come", () => {
  const graph = [
    { name: "a", dependsOn: [], behind: ["b"] },
    { name: "b", dependsOn: ["c"] },
    { name: "c", dependsOn: [] },
  ];
  const names = (results) => ready(graph, new Map(Object.entries(results))).map(({ name }) => name);
  expect(names({})).toEqual(["c"]);
  expect(names({ c: "approve", b: "running" })).toEqual([]);
  expect(names({ c: "approve", b: "reject" })).toEqual(["a"]);
  expect(names({ c: "reject" })).toEqual(["a"]);
});
