// Keeps a batch's record in step with its workflow. The workflow needs none of this, so it may stop and start again.
import { setTimeout as sleep } from "node:timers/promises";
import type { WorkflowExecutionDescription, WorkflowHandle } from "@temporalio/client";
import type { News } from "../../cluster/protocol.ts";
import { clientFor, serverSettings, temporal, within } from "../../cluster/temporal.ts";
import type { Decided } from "../../session/events.ts";
import { awaitedCluster, type Batch, type Cluster } from "../../session/kinds/batch.ts";
import type { Turn } from "../../session/turn.ts";
import { messageOf } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { userCaller } from "../../workspace/caller.ts";
import { conclude } from "../batch/conclude.ts";
import { shutdown } from "../supervise.ts";
import { accept, postOf, salvage } from "./accept.ts";

const POLL_MS = 200;
const CALL_MS = 5000;

/** How long a kill waits for the workers to save their work. */
const CANCEL_MS = 30_000;

/** The state of an activity that a worker has. */
const STARTED = 2;

export async function follow(turn: Turn): Promise<Decided> {
  const { record, site, budget } = turn;
  const cluster = awaitedCluster(record.session.batch) as Cluster;
  const post = postOf(turn, cluster.url);
  const client = clientFor(serverSettings());
  const handle = client.workflow.getHandle(cluster.workflowId);
  const log = site.openLog("cluster");
  const told = new Set<string>();
  const say = (line: string): void => {
    if (!told.has(line)) log.write(Buffer.from(`${line}\n`));
    told.add(line);
  };
  const heard = { tasks: 0, events: "", spent: 0, over: false, whole: true, atWork: true };
  const note = (text: string): void => record.append({ type: "noted", note: text });

  const look = async (): Promise<void> => {
    if (site.signal.aborted || !heard.whole) await within(client, CALL_MS, () => handle.cancel()).catch(() => {});
    const described = await within(client, CALL_MS, () => handle.describe());
    noteStarts(turn, described, say);
    heard.atWork = described.raw.pendingActivities?.some(({ state }) => state === STARTED) ?? false;
    const [running, events] = [described.status.name === "RUNNING", `${described.runId} ${described.historyLength}`];
    // After a kill, the question also shows whether any worker is left to answer.
    const same = running && events === heard.events && !site.signal.aborted;
    if (same || described.status.name === "CONTINUED_AS_NEW") return;
    if (!running && described.status.name !== "COMPLETED") note(`Its workflow ended as ${described.status.name}.`);
    const news = await within(client, CALL_MS, () => newsOf(handle, described, heard.tasks));
    heard.whole = (await accept(turn, post, news.ended)) && heard.whole;
    heard.tasks += news.ended.length;
    // There may be more than one answer holds.
    Object.assign(heard, { spent: news.spent, over: !running, events: news.ended.length > 0 ? "" : events });
  };
  for (let giveUp = Number.POSITIVE_INFINITY; !heard.over && Date.now() < giveUp; ) {
    // The machine is going down. With the session's lock left behind, the next command of csa takes this up again.
    if (shutdown.signal.aborted) process.exit(0);
    if (site.signal.aborted) giveUp = Math.min(giveUp, Date.now() + CANCEL_MS);
    const began = Date.now();
    await look().catch((error) => {
      heard.over = error instanceof temporal("@temporalio/client").WorkflowNotFoundError;
      if (heard.over) note("The Temporal server does not know this run of the batch.");
      else say(`No news from the cluster: ${oneLine(messageOf(error))}`);
      if (site.signal.aborted && !heard.atWork) giveUp = 0;
    });
    if (!heard.over) await sleep(Math.min(Math.max(POLL_MS, Date.now() - began), 2000));
  }
  // Cancelling takes a worker, which this does not.
  heard.over ||= await within(client, CALL_MS, () => handle.terminate()).then(
    () => true,
    () => false,
  );
  await client.connection.close();
  await salvage(turn, post).catch((error) => note(`The next run fetches the work in progress. ${messageOf(error)}`));
  log.close();

  if (heard.over) record.append({ type: "returned" });
  else note("The cluster did not confirm the stop. Running the batch again takes it up.");
  budget.spend(heard.spent);
  return conclude(turn, userCaller(site.repository));
}

/** Whether the batch is out on a cluster, and this process has the settings to reach it. */
export function canFollow(batch: Batch | undefined): boolean {
  const cluster = awaitedCluster(batch);
  if (!cluster) return false;
  const { address, namespace } = serverSettings();
  return cluster.address === address && cluster.namespace === namespace;
}

async function newsOf(handle: WorkflowHandle, { status }: WorkflowExecutionDescription, from: number): Promise<News> {
  if (status.name === "RUNNING") return handle.query<News, [number]>("news", from);
  if (status.name !== "COMPLETED") return { ended: [], spent: 0 };
  const { ended, spent }: News = await handle.result();
  return { ended: ended.slice(from), spent };
}

function noteStarts({ record }: Turn, { raw }: WorkflowExecutionDescription, say: (line: string) => void): void {
  const { tasks, sessions } = record.session.batch as Batch;
  for (const { activityId, state, lastWorkerIdentity, lastFailure } of raw.pendingActivities ?? []) {
    const [step, index] = activityId?.split("-") ?? [];
    const task = tasks[Number(index)];
    if (!task) continue;
    if (lastFailure?.message) say(`${task.name}: ${oneLine(lastFailure.message)}`);
    if (step !== "work" || state !== STARTED) continue;
    say(`${task.name} is on ${oneLine(lastWorkerIdentity?.split(" ")[0] ?? "a worker")}.`);
    if (!task.session) record.append({ type: "task_started", name: task.name, session: sessions[task.key] ?? "" });
  }
}
