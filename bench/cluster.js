// Batches on a real Temporal server, with workers that each have one job and a home of their own.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, Connection } from "@temporalio/client";
import proto from "@temporalio/proto";
import { setup, startServer, temporalProgram } from "../test/cluster/server.js";
import { assertLanded, BATCH_AGENT, writeTasks } from "./batch.js";
import { inScratch } from "./measure.js";
import { createRepository } from "./repository.js";
import { createUser } from "./user.js";

const HOUR = 3_600_000;

/** Gives `run(shape)`, which answers with the milliseconds of one landed batch, and a client of the server. */
function withFleet(size, action) {
  return inScratch(async (scratch) => {
    await setup();
    const server = await startServer(temporalProgram(), scratch);
    const options = { env: { TEMPORAL_ADDRESS: server.address }, timeout: HOUR };
    const { root } = await createRepository(scratch, 100);
    const [caller, remote] = [createUser(scratch)({ ...options, cwd: root }), `${root}.git`];
    await caller("git", ["init", "--bare", remote]);
    const workers = [];
    try {
      const keys = [];
      for (let index = 0; index < size; index++) {
        const config = fs.mkdtempSync(path.join(scratch, "config-"));
        fs.mkdirSync(path.join(config, "csa-runner"));
        fs.writeFileSync(path.join(config, "csa-runner/config.toml"), '[run]\njobs = 1\n[review]\ntool = "none"\n');
        const user = createUser(scratch, BATCH_AGENT)(options)({ env: { XDG_CONFIG_HOME: config } });
        keys.push((await user("csa", ["key"])).stdout);
        const worker = user("csa", ["worker", "--remote", remote], { reject: false });
        workers.push({ worker });
        await new Promise((ready) => worker.stderr.once("data", ready));
      }
      fs.appendFileSync(path.join(root, "csa.toml"), `\n[verify]\nkeys = ${JSON.stringify(keys)}\n`);
      await caller("git", ["commit", "--message=Trust the workers", "csa.toml"]);
      const run = async (shape) => {
        const { durationMs } = await caller("csa", [
          "batch",
          writeTasks(root, shape),
          "--cluster",
          "--remote",
          remote,
          "--land",
        ]);
        await assertLanded(caller, shape.tasks);
        await caller("csa", ["verify", "--exact", "--range", `HEAD~${shape.tasks}..HEAD`]);
        return durationMs;
      };
      const client = new Client({ connection: await Connection.connect({ address: server.address }) });
      return await action(run, client).finally(() => client.connection.close());
    } finally {
      for (const { worker } of workers) worker.kill("SIGKILL");
      await Promise.all([...workers.map(({ worker }) => worker), server.stop()]);
    }
  });
}

export async function measureWorkers() {
  const times = [];
  for (const size of [1, 4]) times.push([size, await withFleet(size, (run) => run({ tasks: 16, work: 10 }))]);
  return [
    ["Workers, for 16 tasks of 10 s", "Checked and landed in, s", "Speed"],
    ...times.map(([size, time]) => [`${size}`, (time / 1000).toFixed(1), `${(times[0][1] / time).toFixed(2)}x`]),
  ];
}

export function measureLimits(tasks = Number(process.env.BENCH_TASKS ?? 1000)) {
  return withFleet(3, async (run, client) => {
    const time = await run({ tasks });
    const histories = [];
    // The list of workflows lags behind their ends.
    await sleep(2000);
    for await (const { workflowId, runId } of client.workflow.list({ query: "WorkflowType='batch'" }))
      histories.push((await client.workflow.getHandle(workflowId, runId).fetchHistory()).events);
    assert.ok(histories.length > 0);
    const bytes = (event) => proto.temporal.api.history.v1.HistoryEvent.encode(event).finish().length;
    const most = (figure) => Math.max(...histories.map(figure));
    const medianOf = (type) => {
      const times = histories.flatMap((events) => stepTimes(events, type)).sort((one, other) => one - other);
      return times[times.length >> 1].toFixed(0);
    };
    return [
      [`${tasks} instant tasks on 3 workers`, "Measured", "Temporal's limit"],
      ["Events in the longest history", `${most((events) => events.length)}`, "51,200"],
      ["Its size, MB", (most((events) => events.reduce((sum, event) => sum + bytes(event), 0)) / 1e6).toFixed(1), "50"],
      [
        "The largest event with its payload, kB",
        (most((events) => Math.max(...events.map(bytes))) / 1e3).toFixed(0),
        "2,000",
      ],
      ["Most pending activities", `${most(mostPending)}`, "2,000"],
      ["Time for each task, ms", (time / tasks).toFixed(0), ""],
      ...["work", "merge", "check"].map((type) => [`A ${type} step on a worker, median ms`, medianOf(type), ""]),
    ];
  });
}

function mostPending(events) {
  let [pending, most] = [0, 0];
  for (const event of events) {
    if (event.activityTaskScheduledEventAttributes) most = Math.max(most, ++pending);
    if (event.activityTaskCompletedEventAttributes || event.activityTaskCanceledEventAttributes) pending--;
  }
  return most;
}

function stepTimes(events, type) {
  const at = ({ eventTime }) => Number(eventTime.seconds) * 1000 + eventTime.nanos / 1e6;
  return events.flatMap((event) => {
    const { scheduledEventId, startedEventId } = event.activityTaskCompletedEventAttributes ?? {};
    const scheduled = events[Number(scheduledEventId) - 1]?.activityTaskScheduledEventAttributes;
    return scheduled?.activityType.name === type ? [at(event) - at(events[Number(startedEventId) - 1])] : [];
  });
}
