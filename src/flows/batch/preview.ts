import type { Preview } from "../../contracts/request.ts";
import { drawGraph } from "../../graph/draw.ts";
import type { OrderOf } from "../order.ts";
import { preview } from "../run/terms.ts";
import { inTask, type ReadTask } from "./tasks.ts";

/** What a run's `--dry-run` shows, for each task, in the order of the drawing. */
export function previewBatch(order: OrderOf<"batch">, tasks: ReadTask[]): Preview {
  const drawn = drawGraph(tasks).map(({ task, line }) => {
    return { task, line, seen: inTask(task, () => preview(task.order, task.packet)) };
  });
  const { gate = [], setup = [] } = drawn[0]?.seen ?? {};
  return {
    readings: [],
    read_only: Boolean(order.request.readOnly),
    gate,
    setup,
    tools: [],
    notes: [...new Set([...order.notes, ...drawn.flatMap(({ seen }) => seen.notes)])],
    tasks: drawn.map(({ task: { name, dependsOn }, line, seen: { readings, tools } }) => {
      return { name, depends_on: dependsOn, line, readings, tools };
    }),
  };
}
