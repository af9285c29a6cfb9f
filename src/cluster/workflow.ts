// A batch as a Temporal workflow: the local batch's own rules, with activities for a crew. Temporal replays this code,
// so a change to it, or to graph/, that alters the order of activities needs a new `PROTOCOL`.
import {
  type ActivityOptions,
  CancellationScope,
  continueAsNew,
  defineQuery,
  defineSignal,
  isCancellation,
  scheduleActivity,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";
import type { Decision } from "../contracts/decision.ts";
import type { Tip } from "../contracts/evidence.ts";
import { MOST_DEPENDENCIES_TOLD } from "../contracts/limits.ts";
import { type Crew, drive } from "../graph/drive.ts";
import type { Refusal } from "../graph/merge-queue.ts";
import { type Activities, agentQueue, type Change, type News, type Now, type Refused, type Run } from "./protocol.ts";

/** Temporal allows 2,000 pending activities, and the stack needs some. */
const MOST_TASKS = 1500;
const MOST_NEWS = 500;

class Postponed extends Error {}

/** Ends at once, and so shows that a worker is alive. */
export async function rollCall(): Promise<void> {}

export async function batch(run: Run): Promise<News> {
  const scope = new CancellationScope({ cancellable: true, timeout: Math.max(1, run.deadline - Date.now()) });
  let full = false;
  const isFull = (): boolean => (full ||= workflowInfo().historyLength > run.mostEvents);
  const isSpent = (): boolean => run.spent >= (run.budget ?? Number.POSITIVE_INFINITY);
  const spend = tally(run);
  setHandler(defineSignal<[number, number]>("spent"), spend);
  setHandler(defineQuery<News, [number]>("news"), (from) => newsOf(run, run.ended.slice(from, from + MOST_NEWS)));
  setHandler(defineQuery<Now>("now"), () => ({
    tip: run.tip,
    budget: run.budget,
    spent: run.spent,
    postponed: full || isSpent(),
  }));

  const course = {
    graph: run.tasks.map(({ after, behind }, index) => ({
      name: `${index}`,
      dependsOn: after.map(String),
      behind: behind?.map(String),
    })),
    results: run.ended.map((index): [string, Decision | null] => [`${index}`, run.tasks[index]?.decision ?? null]),
    tip: run.tip,
    attempts: run.attempts,
    most: { tasks: MOST_TASKS, checks: run.width },
  };
  const stopped = (): boolean => scope.consideredCancelled || isSpent();
  try {
    await scope.run(() => drive(course, fleet(run, { isFull, spend, stopped })));
  } catch (error) {
    if (!(error instanceof Postponed || isCancellation(error))) throw error;
  }
  if (full && !scope.consideredCancelled) await continueAsNew<typeof batch>(run);
  return newsOf(run, run.ended);
}

/** A worker tells what a task has cost so far, as often as it likes. `undefined` begins another round of work on it. */
function tally(run: Run): Limits["spend"] {
  const counted = new Map<number, number>();
  return (task, cost) => {
    const before = counted.get(task) ?? 0;
    run.spent += Math.max(0, (cost ?? 0) - before);
    counted.set(task, cost === undefined ? 0 : Math.max(cost, before));
  };
}

function newsOf({ tasks, spent }: Run, ended: number[]): News {
  return { spent, ended: ended.map((task) => ({ ...tasks[task], after: undefined, behind: undefined, task })) };
}

interface Limits {
  /** Whether the history is so long that a new one has to be started. */
  isFull: () => boolean;
  stopped: () => boolean;
  spend: (task: number, cost?: number) => void;
}

function fleet(run: Run, { isFull, stopped, spend }: Limits): Crew<Change, Tip & { stacked: string }> {
  const job = { batch: run.batch, spec: run.spec };
  const taskOf = (name: string | number): Run["tasks"][number] => run.tasks[Number(name)] ?? { after: [] };
  const hopeless = new Set<string>();
  let scheduled = 0;
  const call = <Name extends keyof Activities>(
    name: Name,
    args: Parameters<Activities[Name]>,
    options: Partial<ActivityOptions> & { about: number },
  ): ReturnType<Activities[Name]> =>
    scheduleActivity(name, args, {
      activityId: `${name}-${options.about}-${scheduled++}`,
      startToCloseTimeout: "30 days",
      heartbeatTimeout: run.lostAfter * 1000,
      retry: { initialInterval: 200, maximumInterval: 10_000 },
      cancellationType: "TRY_CANCEL",
      ...options,
    }) as ReturnType<Activities[Name]>;
  /** The reasons stay in their parcel, since they quote the checks' output. */
  const orRefusal = <Passed extends Tip>(result: Passed | Refused): Passed | Refusal => {
    if (!("refusal" in result)) return result;
    if (result.final) hopeless.add(result.refusal);
    return { reasons: [{ code: "check_failed", message: result.refusal }] };
  };

  return {
    paused: () => isFull() || stopped(),
    async work(name, { attempts }) {
      const task = taskOf(name);
      if (task.refusal && hopeless.has(task.refusal)) return { decision: "escalate", attempts: 0 };
      let used = 0;
      if (task.change === undefined) {
        const after = task.after.slice(0, MOST_DEPENDENCIES_TOLD).flatMap((other) => {
          const { account } = taskOf(other);
          return account ? [{ task: other, account }] : [];
        });
        spend(Number(name));
        const assignment = { task: Number(name), attempts, after, account: task.account, refusal: task.refusal };
        const { decision, account, change, refusal, cost, ...worked } = await call("work", [job, assignment], {
          about: Number(name),
          taskQueue: agentQueue(workflowInfo().taskQueue),
          // A worker that is told to stop saves the work, and says where.
          cancellationType: "WAIT_CANCELLATION_COMPLETED",
        });
        if (!decision) return { decision: null, attempts: 0 };
        Object.assign(task, { account: account ?? task.account, change, refusal });
        spend(Number(name), cost);
        used = worked.attempts;
        if (decision !== "approve") return { decision, attempts: used };
      }
      const change = task.change && task.account ? { task: Number(name), account: task.account } : undefined;
      return { decision: "approve", attempts: used, change };
    },
    async merge(change, onto) {
      if (isFull()) throw new Postponed();
      return orRefusal(await call("merge", [job, change, onto], { about: change.task }));
    },
    async check(change, commit, signal) {
      const scope = new CancellationScope();
      signal.addEventListener("abort", () => scope.cancel());
      return orRefusal(await scope.run(() => call("check", [job, change, commit], { about: change.task })));
    },
    async withdraw(name, [reason]) {
      Object.assign(taskOf(name), { change: undefined, refusal: reason?.message });
    },
    settle(name, decision, passed) {
      if (!decision) return;
      Object.assign(taskOf(name), { decision, stacked: passed?.stacked });
      run.ended.push(Number(name));
      if (passed) run.tip = { commit: passed.commit, tree: passed.tree };
    },
  };
}
