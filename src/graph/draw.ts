import { inOrder, type Node } from "./schedule.ts";

/** A longer chain goes on at the left margin, so that no line grows without end. */
const MOST_LEVELS = 8;

/** A tree in which each task hangs from the last of its dependencies to finish. The others are named beside it. */
export function drawGraph<Task extends Node>(graph: readonly Task[]): { task: Task; line: string }[] {
  const levels = new Map<string, number>();
  const level = (name: string): number => levels.get(name) ?? 0;
  const below = new Map<string | undefined, Task[]>();
  for (const task of inOrder(graph)) {
    const last = task.dependsOn.toSorted((one, other) => level(other) - level(one))[0];
    levels.set(task.name, last === undefined ? 0 : level(last) + 1);
    const parent = level(task.name) % MOST_LEVELS === 0 ? undefined : last;
    (below.get(parent) ?? below.set(parent, []).get(parent))?.push(task);
  }

  const draw = (parent: string | undefined, indent: string): { task: Task; line: string }[] =>
    (below.get(parent) ?? []).flatMap((task, index, siblings) => {
      const [branch, trunk] =
        parent === undefined ? ["", ""] : index < siblings.length - 1 ? ["├─ ", "│  "] : ["└─ ", "   "];
      const others = task.dependsOn.filter((name) => name !== parent);
      const after = others.length > 0 ? ` (${parent === undefined ? "" : "also "}after ${others.join(", ")})` : "";
      return [{ task, line: `${indent}${branch}${task.name}${after}` }, ...draw(task.name, indent + trunk)];
    });
  return draw(undefined, "");
}
