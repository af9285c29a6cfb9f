// The real workflow on the real server, with activities that only answer.
import path from "node:path";
import { Client, Connection } from "@temporalio/client";
import { bundleWorkflowCode, DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { beforeAll, expect, test } from "vitest";
import { agentQueue } from "../../src/cluster/protocol.ts";
import { useServer } from "./fleet.ts";

const server = useServer();
const logger = new DefaultLogger("ERROR");
let workflowBundle;

beforeAll(async () => {
  Runtime.install({ logger, telemetryOptions: { logging: { filter: "ERROR" } } });
  workflowBundle = await bundleWorkflowCode({
    workflowsPath: path.join(import.meta.dirname, "../../dist/workflow.cjs"),
    logger,
  });
}, 120_000);

const id = (number) => `${number}`.padStart(40, "0");

async function play(name, { size, cost = 0, refuses = () => false, ...settings }) {
  const { address } = server;
  const [connection, client] = [
    await NativeConnection.connect({ address }),
    new Client({ connection: await Connection.connect({ address }) }),
  ];
  const paid = [];
  const activities = {
    async work(_, { task, refusal }) {
      if ((await client.workflow.getHandle(name).query("now")).postponed) return { attempts: 0, cost: 0 };
      paid.push(task);
      return { decision: "approve", account: id(refusal ? size + task : task), change: true, attempts: 1, cost };
    },
    merge: async (_, _change, onto) => ({ commit: id(Number(onto.commit) + 1), tree: id(0) }),
    check: async (_, { task, account }, { merged }) =>
      refuses(task) && account === id(task) ? { refusal: id(0) } : { ...merged, stacked: merged.commit },
  };
  const workers = await Promise.all([
    Worker.create({ connection, taskQueue: name, workflowBundle, activities }),
    Worker.create({ connection, taskQueue: agentQueue(name), activities, maxConcurrentActivityTaskExecutions: 4 }),
  ]);
  const tasks = Array.from({ length: size }, (_, index) => ({ after: index % 10 === 9 ? [index - 1, index - 5] : [] }));
  const run = {
    batch: name,
    spec: id(0),
    tasks,
    ended: [],
    tip: { commit: id(0), tree: id(0) },
    attempts: 3,
    width: 4,
    spent: 0,
  };
  const args = [{ ...run, deadline: Date.now() + 600_000, lostAfter: 60, mostEvents: 30_000, ...settings }];
  const result = client.workflow.execute("batch", { workflowId: name, taskQueue: name, args });
  const [news] = await Promise.all(workers.map((worker) => worker.runUntil(result)));
  const histories = [];
  for (let { runId } = await client.workflow.getHandle(name).describe(); runId; ) {
    const { events } = await client.workflow.getHandle(name, runId).fetchHistory();
    histories.push(events.length);
    runId = events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
  }
  await Promise.all([connection.close(), client.connection.close()]);
  return { news, paid, histories };
}

test("a long batch moves to new histories, with every task paid once and stacked in one chain", async () => {
  const { news, paid, histories } = await play("long", {
    size: 60,
    mostEvents: 400,
    refuses: (task) => task % 20 === 3,
  });
  expect(histories.length).toBeGreaterThan(2);
  expect(news.ended.map(({ decision, stacked }) => [decision, stacked])).toEqual(
    Array.from({ length: 60 }, (_, index) => ["approve", id(index + 1)]),
  );
  expect(paid).toHaveLength(63);
});

test("the budget is for all workers together", async () => {
  const { news, paid } = await play("budget", { size: 200, cost: 1, budget: 5 });
  expect(news.spent).toBeGreaterThanOrEqual(5);
  expect(paid.length).toBeLessThan(100);
});
