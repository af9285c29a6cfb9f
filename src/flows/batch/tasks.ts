// A batch's tasks as the runs that they will be. Whatever is wrong with one is found before any starts.

import type { BatchTask } from "../../contracts/batch/tasks.ts";
import type { Packet } from "../../contracts/packet/types.ts";
import type { RequestOf } from "../../contracts/request.ts";
import { findCycle } from "../../graph/schedule.ts";
import { digest } from "../../system/digest.ts";
import { UserError } from "../../system/errors.ts";
import { ends } from "../../system/text.ts";
import type { Terms } from "../admit.ts";
import { type OrderOf, packetOf } from "../order.ts";
import { appointTask } from "../org/appoint.ts";
import { bindRole } from "../org/bind.ts";
import { termsOf } from "../run/terms.ts";

export interface ReadTask extends Pick<BatchTask, "name" | "dependsOn"> {
  key: string;
  order: OrderOf<"run">;
  packet: Packet;
}

/** The plan that a batch comes from. */
export interface Planned {
  session: string;
  todo: string;
  /** What the manager said on approving it. */
  remarks?: string;
  bounds: Pick<Terms, "scope" | "doneWhen">;
}

export function readTasks(order: OrderOf<"batch">, tasks: BatchTask[]): ReadTask[] {
  const cycle = findCycle(tasks);
  if (cycle.length > 0) {
    throw new UserError(
      `The tasks depend on each other in a cycle: ${ends(cycle.join(" -> "), 1000)}.`,
      'Remove one of these dependencies. A task with mode = "sequential" depends on the one before it.',
    );
  }
  const { readOnly } = order.request;
  const role = order.role?.helper ? undefined : order.role?.name;
  return tasks.map(({ dependsOn, ...task }) => {
    const request = requestOf({ ...order.request, role }, task);
    const own = inTask(task, () => appointTask(order, request));
    // Its place in the graph is left out: ticking an item of a checklist changes what the next one depends on.
    const key = digest([task, readOnly, role]);
    return { name: task.name, dependsOn, key, order: own, packet: inTask(task, () => packetOf(own, task.prompt)) };
  });
}

/** Throws unless this machine has each task's tools and its role's files. */
export function requireRunnable(tasks: ReadTask[]): void {
  for (const task of tasks) inTask(task, () => bindRole(task.order, "run", termsOf(task.order, task.packet)));
}

function requestOf(batch: RequestOf<"batch">, task: Omit<BatchTask, "dependsOn">): RequestOf<"run"> {
  const { cwd, readOnly, review } = batch;
  const { scope, doneWhen, role = batch.role } = task;
  // A model's name means something to one tool only.
  const { tool, tier, model } = task.tool || task.tier ? task : { ...batch, model: task.model ?? batch.model };
  return { kind: "run", cwd, readOnly, review, scope, doneWhen, role, tool, tier, model };
}

export function inTask<T>({ name }: { name: string }, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`In the task "${name}": ${error.message}`, error.fix);
  }
}
