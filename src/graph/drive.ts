// The rules of a batch, apart from who does the work: sessions on this machine, or workers on others.
import type { Decision, Reason } from "../contracts/decision.ts";
import type { Tip } from "../contracts/evidence.ts";
import { MergeQueue, type Stacker } from "./merge-queue.ts";
import { longestChainFirst, type Node, ready } from "./schedule.ts";

export interface Worked<Change> {
  /** `null` if no agent could be started. */
  decision: Decision | null;
  attempts: number;
  /** What was approved, unless it changes no file. */
  change?: Change;
}

export interface Crew<Change, Passed extends Tip> extends Stacker<Change, Passed> {
  /** Takes the task to a decision. `tip` is asked as late as can be, so that it starts from all that has passed by then. */
  work: (name: string, job: { tip: () => Tip; attempts: number; sentBack: boolean }) => Promise<Worked<Change>>;
  /** Takes back the approval of a change that the stack has refused. */
  withdraw: (name: string, reasons: Reason[]) => Promise<void>;
  /** Told how each task ends; of those that go on the stack, in its order. */
  settle: (name: string, decision: Decision | null, passed?: Passed) => Promise<void> | void;
  /** Whether to start no more tasks. */
  paused: () => boolean;
}

export interface Course {
  graph: readonly Node[];
  /** The stack so far, and the tasks that have ended. */
  tip: Tip;
  results: [name: string, decision: Decision | null][];
  /** For each task, those that the stack costs it included. */
  attempts: number;
  /** How many tasks may be under way at once, and how many commits are checked side by side. */
  most: { tasks: number; checks: number };
}

/** Runs every task that can run, and returns how things then stand. Throws once nothing is running any more. */
export async function drive<Change, Passed extends Tip>(course: Course, crew: Crew<Change, Passed>): Promise<Course> {
  const graph = longestChainFirst(course.graph);
  const queue = new MergeQueue(course.tip, crew, course.most.checks);
  const results = new Map<string, Decision | null | "running">(course.results);
  const errors: unknown[] = [];
  let running = 0;
  let wake = (): void => {};

  const settle = async (name: string, decision: Decision | null, passed?: Passed): Promise<void> => {
    await crew.settle(name, decision, passed);
    results.set(name, decision);
  };
  const seeThrough = async (name: string): Promise<void> => {
    for (let left = course.attempts, sentBack = false; left > 0; sentBack = true) {
      const { decision, attempts, change } = await crew.work(name, { tip: () => queue.tip, attempts: left, sentBack });
      if (decision !== "approve" || change === undefined) return settle(name, decision);
      const outcome = await queue.enter(change);
      if (!("reasons" in outcome)) return settle(name, "approve", outcome);
      await crew.withdraw(name, outcome.reasons);
      left -= sentBack ? Math.max(1, attempts) : attempts;
    }
    return settle(name, "reject");
  };

  for (;;) {
    const room = errors.length > 0 || crew.paused() ? 0 : course.most.tasks - running;
    for (const { name } of ready(graph, results).slice(0, room)) {
      results.set(name, "running");
      running++;
      void seeThrough(name)
        .catch((error) => errors.push(error))
        .finally(() => {
          running--;
          wake();
        });
    }
    if (running === 0) break;
    await new Promise<void>((resolve) => {
      wake = resolve;
    });
  }
  await queue.idle();
  if (errors.length > 0) throw errors[0];
  return { ...course, tip: queue.tip, results: [...results] as Course["results"] };
}
