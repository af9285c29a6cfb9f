import { readBatch } from "../../contracts/batch/read.ts";
import type { CheckResult } from "../../contracts/evidence.ts";
import type { Criterion } from "../../contracts/packet/types.ts";
import type { Turn } from "../../session/turn.ts";
import { UserError } from "../../system/errors.ts";
import { redact } from "../../system/secrets.ts";
import { type ReadTask, readTasks, requireRunnable } from "../batch/tasks.ts";
import type { Order } from "../order.ts";
import { readPlannedTasks, readTodo } from "./files.ts";

/** Reads the planner's files as `csa implement` will, so that what it would refuse goes back to the planner now. */
export function inspectPlan({ record }: Turn, order: Order): CheckResult[] {
  const { id, task } = record.session;
  const results = [checked("artifacts/TODO.md holds the plan", () => readTodo(id))];
  let tasks: ReadTask[] = [];
  const listed = checked("artifacts/tasks.toml is a valid batch", () => {
    const written = readPlannedTasks(id);
    if (!written) return;
    const request = { kind: "batch", cwd: order.request.cwd, ...written } as const;
    tasks = readTasks(
      { ...order, request, named: undefined, tools: task.tools },
      readBatch(written.text, written.file),
    );
    requireRunnable(tasks);
  });
  const criteria = [...tasks.flatMap(({ packet }) => packet.doneWhen), ...(task.later ?? [])];
  record.append({ type: "planned", tasks: tasks.length, commands: [...new Set(criteria.flatMap(commandOf))] });
  return tasks.length > 0 || !listed.passed ? [...results, listed] : results;
}

function commandOf(criterion: Criterion): string[] {
  return criterion.kind === "command" ? [redact(criterion.command)] : [];
}

function checked(text: string, read: () => unknown): CheckResult {
  const check = { text, kind: "file", source: "runner" } as const;
  try {
    read();
    return { ...check, passed: true };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...check, passed: false, failure: redact(`does not hold. ${error.message} ${error.fix}`) };
  }
}
