// What a batch that is run again need not pay for twice.
import type { Task } from "../../contracts/task.ts";
import { failures } from "../../decision/failures.ts";
import { outOfScope } from "../../evidence/scope.ts";
import type { Batch, TaskState } from "../../session/kinds/batch.ts";
import { findSession, readSession } from "../../session/record.ts";
import { isDiscarded, type Session } from "../../session/session.ts";
import { digest } from "../../system/digest.ts";
import { stillApproved } from "../land/series.ts";
import type { ReadTask } from "./tasks.ts";

/** How the tasks whose sessions have been cleaned away begin, by their keys. */
export type Recalled = Map<string, Partial<TaskState>>;

/** What counts of the batch's last run. Discarding it does not take back the tasks that have landed. */
export function lastRun(before: Session | undefined): Batch | undefined {
  if (!before?.batch || !isDiscarded(before)) return before?.batch;
  const landed = Object.entries(before.batch.sessions).filter(([, id]) => findSession(id)?.landed);
  return { again: before.batch.again, tasks: [], stack: [], sessions: Object.fromEntries(landed) };
}

/** The batch as a run begins. The bottom of the last stack stays, as far as nothing about it has changed. */
export function openingState(
  tasks: ReadTask[],
  whole: Task,
  earlier: Batch | undefined,
  recalled: Recalled,
): Omit<Batch, "again"> {
  const sessions = Object.fromEntries(
    tasks.flatMap(({ key }) => (earlier?.sessions[key] && !recalled.has(key) ? [[key, earlier.sessions[key]]] : [])),
  );
  const bySession = new Map(tasks.map((task) => [sessions[task.key], task]));
  const kept = new Set<string>();
  const stack: Batch["stack"] = [];
  for (const layer of earlier?.stack[0]?.parent.tree === whole.start.baseTree ? earlier.stack : []) {
    const task = bySession.get(layer.session);
    const standing = task && stillApproved(layer) && holdsFor(task, readSession(layer.session), whole);
    if (!standing || !task.dependsOn.every((name) => kept.has(name))) break;
    kept.add(task.name);
    stack.push(layer);
  }
  const behind = overlaps(earlier?.stack ?? [], (id) => bySession.get(id)?.name);
  const states = tasks.map(({ name, dependsOn, key }) => {
    const ended = kept.has(name)
      ? ({ session: sessions[key] ?? null, decision: "approve" } as const)
      : recalled.get(key);
    return { name, dependsOn, behind: behind.get(name), key, session: null, decision: null, ...ended };
  });
  return { tasks: states, stack, sessions };
}

/** For each task on a stack, those that last changed its files before it. */
function overlaps(stack: Batch["stack"], nameOf: (session: string) => string | undefined): Map<string, string[]> {
  const lastBy = new Map<string, string>();
  const found = new Map<string, string[]>();
  for (const { session, evidence } of stack) {
    const [name, { files }] = [nameOf(session), evidence.work.change];
    if (name === undefined) continue;
    found.set(name, [...new Set(files.flatMap((file) => lastBy.get(file) ?? []))]);
    for (const file of files) lastBy.set(file, name);
  }
  return found;
}

/** The task's earlier session, unless it is gone or its work is not worth going on from. */
export function worthKeeping(id: string | undefined): Session | undefined {
  const session = id ? findSession(id) : undefined;
  if (!session || isDiscarded(session)) return undefined;
  const sound = session.evidence !== undefined && failures(session.evidence).length === 0;
  return session.ruling?.decision !== "reject" || sound ? session : undefined;
}

/** Whether the session's approval holds for this run. One that has not landed has to meet today's gate, scope and `--review`. */
export function holdsFor({ order }: ReadTask, session: Session, whole: Pick<Task, "scope">): boolean {
  const { approval, landed, task, evidence, reviews } = session;
  if (!approval || !evidence || landed) return approval !== undefined;
  // What the manager has overruled stays overruled.
  const files = evidence.work.change.files.filter((file) => !evidence.outOfScope.includes(file));
  return (
    digest(task.config.run.gate) === digest(order.config.run.gate) &&
    outOfScope(files, [whole.scope]).length === 0 &&
    (!order.request.review || task.review || reviews.length > 0)
  );
}
