// Which tasks may start. A pure function of the graph and the results so far.
import type { Decision } from "../contracts/decision.ts";

export interface Node {
  name: string;
  dependsOn: string[];
  /** Tasks that should end before it starts, however they end. */
  behind?: string[];
}

/** How each task has ended; `null` if it could not be started. `approve` means that its work is on the stack. */
export type Results = ReadonlyMap<string, Decision | null | "running">;

/** The tasks that have not started and whose dependencies are all approved, in the graph's order. */
export function ready<Task extends Node>(graph: readonly Task[], results: Results): Task[] {
  const free = graph.filter(
    ({ name, dependsOn }) => !results.has(name) && dependsOn.every((other) => results.get(other) === "approve"),
  );
  const ended = (name: string): boolean => results.has(name) && results.get(name) !== "running";
  const due = free.filter(({ behind = [] }) => behind.every(ended));
  // Those ahead may never run.
  return due.length > 0 || [...results.values()].includes("running") ? due : free.slice(0, 1);
}

/** Each task after its dependencies. Those on or behind a cycle are left out. */
export function inOrder<Task extends Node>(graph: readonly Task[]): Task[] {
  const missing = new Map(graph.map(({ name, dependsOn }) => [name, dependsOn.length]));
  const dependents = new Map<string, Task[]>(graph.map(({ name }) => [name, []]));
  for (const task of graph) for (const other of task.dependsOn) dependents.get(other)?.push(task);
  const order = graph.filter(({ dependsOn }) => dependsOn.length === 0);
  for (const { name } of order) {
    for (const task of dependents.get(name) ?? []) {
      const left = (missing.get(task.name) ?? 0) - 1;
      missing.set(task.name, left);
      if (left === 0) order.push(task);
    }
  }
  return order;
}

/** The longest chain of tasks sets the least time for a batch, so those at its head go first. Ties keep their order. */
export function longestChainFirst<Task extends Node>(graph: readonly Task[]): Task[] {
  const behind = new Map<string, number>();
  const chain = (name: string): number => behind.get(name) ?? 0;
  for (const { name, dependsOn } of inOrder(graph).reverse()) {
    for (const other of dependsOn) behind.set(other, Math.max(chain(other), chain(name) + 1));
  }
  return graph.toSorted((one, other) => chain(other.name) - chain(one.name));
}

/** The names around one cycle, the first again at the end. Empty if there is none. */
export function findCycle(graph: readonly Node[]): string[] {
  const free = new Set(inOrder(graph));
  const stuck = new Map(graph.filter((task) => !free.has(task)).map((task) => [task.name, task]));
  const path = new Set<string>();
  let [name] = stuck.keys();
  while (name !== undefined && !path.has(name)) {
    path.add(name);
    name = stuck.get(name)?.dependsOn.find((other) => stuck.has(other));
  }
  return name === undefined ? [] : [...[...path].slice([...path].indexOf(name)), name];
}
