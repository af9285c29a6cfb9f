// What a batch's record holds beyond that of any session.
import type { Decision, Reason } from "../../contracts/decision.ts";
import type { Layer, Tip } from "../../contracts/evidence.ts";
import type { Start } from "../../contracts/task.ts";

export interface TaskState {
  name: string;
  dependsOn: string[];
  /** The tasks below it on the last stack that changed the same files. Stacked ahead of them, it would conflict. */
  behind?: string[];
  /** A digest of what it asks for. A task is the same in a later run only if this is. */
  key: string;
  /** Set if `csa session clean` has removed its session, and the files have its work. It needs no other. */
  done?: boolean;
  /** Null until it starts. */
  session: string | null;
  /** Null until it ends. `approve` means that its work is on the stack, or in the caller's files already. */
  decision: Decision | null;
  /** Why it was not approved. */
  reason?: Reason;
}

export interface Batch {
  /** The command that runs it again. */
  again: string;
  tasks: TaskState[];
  /** One commit for each approved task with a change, from the base up. */
  stack: Layer[];
  /** The session of each task, by its key, in this run or an earlier one. */
  sessions: Record<string, string>;
  /** Every run that went to a cluster, and whether the last of them is this one and has not come back. */
  submissions?: Cluster[];
  awaited?: boolean;
}

export interface Cluster {
  address: string;
  namespace: string;
  workflowId: string;
  /** The git remote's. */
  url: string;
  /** A digest of its tasks, and of what they are held to. */
  terms?: string;
}

export type BatchEvent =
  /** A run of the batch begins, with what it keeps of the one before. */
  | ({ type: "tasks_listed" } & Batch)
  | { type: "submitted"; cluster: Cluster }
  | { type: "returned" }
  | { type: "task_started"; name: string; session: string }
  | { type: "task_ended"; name: string; decision: Decision | null; reason?: Reason; layer?: Layer };

export function batchAfter(batch: Batch | undefined, event: BatchEvent): Batch | undefined {
  if (event.type === "tasks_listed") {
    const { again, tasks, stack, sessions } = event;
    return { again, tasks, stack, sessions, submissions: batch?.submissions };
  }
  if (event.type === "submitted")
    return batch && { ...batch, submissions: [...(batch.submissions ?? []), event.cluster], awaited: true };
  if (event.type === "returned") return batch && { ...batch, awaited: false };
  const index = batch?.tasks.findIndex(({ name }) => name === event.name) ?? -1;
  const task = batch?.tasks[index];
  if (!batch || !task) return batch;
  if (event.type === "task_started") {
    const { session } = event;
    const tasks = batch.tasks.with(index, { ...task, session });
    return { ...batch, tasks, sessions: { ...batch.sessions, [task.key]: session } };
  }
  const { decision, reason, layer } = event;
  const tasks = batch.tasks.with(index, { ...task, decision, reason });
  return { ...batch, tasks, stack: layer ? [...batch.stack, layer] : batch.stack };
}

export function topOf({ stack }: Batch, { base, baseTree }: Start): Tip {
  const { commit, tree } = stack.at(-1)?.evidence.work ?? { commit: base, tree: baseTree };
  return { commit, tree };
}

export function awaitedCluster(batch: Batch | undefined): Cluster | undefined {
  return batch?.awaited ? batch.submissions?.at(-1) : undefined;
}
