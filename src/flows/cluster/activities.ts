// What a worker does for Temporal. A fault of the machine or the remote is thrown, so that the step is tried again,
// here or elsewhere. A fault of the task is a result.
import os from "node:os";
import type { Context } from "@temporalio/activity";
import type { Client } from "@temporalio/client";
import { Untrusted } from "../../cluster/parcel.ts";
import type { Activities, Job, Now, Refused } from "../../cluster/protocol.ts";
import { Outage } from "../../cluster/remote.ts";
import { keyLine } from "../../receipt/key.ts";
import { readSession } from "../../session/record.ts";
import { explain, messageOf, UserError } from "../../system/errors.ts";
import { shutdown } from "../supervise.ts";
import type { Branch, Checkouts } from "./checkout.ts";
import { runTask, sendRefusal, taskOf, wasCutShort } from "./run-task.ts";
import { SharedBudget } from "./shared-budget.ts";
import { checkTask, mergeTask } from "./stack.ts";

const HEARTBEAT_MS = 500;

/** A task that has outlived so many workers may be what kills them. */
const MOST_STARTS = 5;

/** An error that so many tries have met is the task's, wherever it runs. */
const MOST_ERRORS = 5;

export interface Shop {
  checkouts: Checkouts;
  client: Client;
  context: () => Context;
  say: (line: string) => void;
}

interface Step {
  branch: Branch;
  context: Context;
  signal: AbortSignal;
  /** Survives the death of a worker. */
  progress: { starts: number; errors: number };
}

export function activitiesOf({ checkouts, client, context: current, say }: Shop): Activities {
  async function step<Result>(
    job: Job,
    task: number,
    action: (step: Step) => Promise<Result>,
  ): Promise<Result | Refused> {
    const context = current();
    const progress: Step["progress"] = { starts: 0, errors: 0, ...context.info.heartbeatDetails };
    const beat = setInterval(() => context.heartbeat(progress), HEARTBEAT_MS);
    const signal = AbortSignal.any([context.cancellationSignal, shutdown.signal]);
    try {
      return await checkouts.use(job, async (branch) => {
        // Its result would be refused, so the task is left for a worker that is trusted.
        if (!branch.trusted.has(keyLine(branch.key))) throw new Error("Its caller does not trust this worker's key.");
        return action({ branch, context, signal, progress }).catch(async (error) => {
          if (error instanceof Outage || signal.aborted) throw error;
          const refused = error instanceof UserError && error.exitCode === 2;
          if (!refused && ++progress.errors < MOST_ERRORS) throw error;
          const code = error instanceof Untrusted ? "untrusted_result" : "agent_failed";
          const message = `On ${os.hostname()}: ${messageOf(error)} ${explain(error)?.fix ?? ""}`.trim();
          return { refusal: await sendRefusal(branch, taskOf(branch, task).session, [{ code, message }]), final: true };
        });
      });
    } catch (error) {
      if (context.cancellationSignal.aborted) throw context.cancellationSignal.reason;
      context.heartbeat(progress);
      say(`Batch ${job.batch}: a ${context.info.activityType} step is given back. ${messageOf(error)}`);
      // The cause may quote a URL or a program's output, and so stays in this worker's log.
      throw new Error(`The worker on ${os.hostname()} gave the step back, and has printed why.`);
    } finally {
      clearInterval(beat);
    }
  }

  return {
    merge: (job, change, onto) =>
      step(job, change.task, ({ branch, signal }) => mergeTask(branch, change, onto, signal)),
    check: (job, change, commit) =>
      step(job, change.task, ({ branch, signal }) => checkTask(branch, change, commit, signal)),
    async work(job, assignment) {
      const worked = await step(job, assignment.task, async ({ branch, context, signal, progress }) => {
        const handle = client.workflow.getHandle(context.info.workflowExecution?.workflowId ?? "");
        const now = await handle.query<Now>("now").catch((error) => Promise.reject(new Outage(messageOf(error))));
        const again = context.info.attempt > 1;
        // Only a retry looks for the work of the try before it, so it cannot wait.
        if (now.postponed && !again) return { attempts: 0, cost: 0 };
        const { name, session } = taskOf(branch, assignment.task);
        const tell = (line: string): void => say(`Batch ${job.batch}: ${name} ${line}`);
        const starting = (): void => {
          if (++progress.starts > MOST_STARTS)
            throw new UserError(`${MOST_STARTS} workers were lost while they had this task.`, "See their logs.");
          context.heartbeat(progress);
          tell(`starts, as session ${session}.`);
        };
        const budget = new SharedBudget(handle, assignment.task, now);
        const result = await runTask(branch, assignment, { again, now, budget, signal, starting, tell });
        if (shutdown.signal.aborted && wasCutShort(readSession(session))) throw new Error("The worker is stopping.");
        tell(`ends in ${result.decision}.`);
        return result;
      });
      return "attempts" in worked ? worked : { decision: "escalate", refusal: worked.refusal, attempts: 0, cost: 0 };
    },
  };
}
