// Whether a batch can go to a cluster at all, found out before anything is pushed.
import fs from "node:fs";
import path from "node:path";
import type { Client } from "@temporalio/client";
import { nanoid } from "nanoid";
import { queueFor, remoteName } from "../../cluster/remote.ts";
import { clientFor, requireServer, type Server, serverSettings, within } from "../../cluster/temporal.ts";
import { keyring } from "../../receipt/key.ts";
import { UserError } from "../../system/errors.ts";
import { tryGit } from "../../system/git.ts";
import { shellWord, some } from "../../system/text.ts";
import { type Repository, setting } from "../../workspace/repository.ts";
import type { OrderOf } from "../order.ts";

const ROLL_CALL_MS = 6000;

/** Its state has to fit one of Temporal's payloads. */
const MOST_CLUSTER_TASKS = 5000;
const MOST_DEPENDENCIES = 100_000;

export interface Fleet {
  server: Server;
  url: string;
  taskQueue: string;
  /** Of the trusted workers together. */
  jobs: number;
  notes: string[];
}

export async function findFleet(order: OrderOf<"batch">, tasks: { dependsOn: string[] }[]): Promise<Fleet> {
  const { request, repository, config } = order;
  if (order.asker) throw new UserError("An agent cannot send a batch to a cluster.", "Leave out --cluster.");
  if (tasks.length > MOST_CLUSTER_TASKS || tasks.flatMap(({ dependsOn }) => dependsOn).length > MOST_DEPENDENCIES)
    throw new UserError(
      `A cluster takes ${MOST_CLUSTER_TASKS} tasks with ${MOST_DEPENDENCIES} dependencies.`,
      "Split the batch.",
    );
  const server = serverSettings();
  await requireNoLfs(repository);
  const url = await urlOf(repository, request.remote ?? config.cluster.remote);
  const queue = request.queue ?? config.cluster.queue;
  const taskQueue = queueFor(queue, url);
  const client = clientFor(server);
  try {
    await requireServer(client, server);
    const workers = await rollCall(client, server, taskQueue);
    if (workers.length === 0) {
      throw new UserError(
        `No worker is on the queue "${queue}" for ${remoteName(url)}.`,
        `Start one with: csa worker --remote <its URL>${queue === "csa" ? "" : ` --queue ${shellWord(queue)}`}`,
      );
    }
    const trusted = keyring(config.verify.keys);
    const strangers = workers.filter(({ key }) => !trusted.has(key));
    const named = some(
      strangers.map(({ name, key }) => `${key} (${name})`),
      5,
    );
    if (strangers.length === workers.length)
      throw new UserError(
        `No worker's key is trusted: ${named}.`,
        "Add those of your workers to `keys` under [verify] in csa.toml.",
      );
    const jobs = workers.reduce((sum, worker) => sum + (trusted.has(worker.key) ? worker.jobs : 0), 0);
    const notes = named ? [`These workers get no task, as their keys are not under [verify]: ${named}.`] : [];
    return { server, url, taskQueue, jobs, notes };
  } finally {
    await client.connection.close();
  }
}

/** The server goes on listing a worker for minutes after its end, so one of them has to answer too. */
async function rollCall(
  client: Client,
  { namespace }: Server,
  taskQueue: string,
): Promise<{ name: string; jobs: number; key: string }[]> {
  const options = { taskQueue, workflowId: `csa-roll-call-${nanoid()}`, workflowExecutionTimeout: ROLL_CALL_MS };
  try {
    await within(client, ROLL_CALL_MS, () => client.workflow.execute("rollCall", options));
  } catch {
    return [];
  }
  const { pollers } = await client.workflowService.describeTaskQueue({
    namespace,
    taskQueue: { name: taskQueue },
    taskQueueType: 1,
  });
  return pollers.flatMap(({ identity }) => {
    const [, name = "", jobs, key = ""] = /^(\S+) jobs=(\d+) (\S+)$/.exec(identity ?? "") ?? [];
    return jobs ? [{ name, jobs: Number(jobs), key }] : [];
  });
}

async function urlOf(repository: Repository, remote: string): Promise<string> {
  const named = setting(repository, `remote.${remote}.pushurl`) ?? setting(repository, `remote.${remote}.url`);
  const url = named ?? remote;
  const local = path.resolve(repository.root, url);
  if (fs.existsSync(local)) return local;
  if (named || url.includes(":")) return url;
  throw new UserError(
    `There is no remote "${remote}".`,
    "Name one that the workers can reach too, with --remote NAME or a URL.",
  );
}

/** Only its pointers would travel, and a worker's new content would be lost. */
async function requireNoLfs(repository: Repository): Promise<void> {
  const found = await tryGit(repository, ["grep", "-qE", "^[^#]*filter=lfs", "HEAD", "--", ":(glob)**/.gitattributes"]);
  if (found.exitCode === 0)
    throw new UserError(
      "This repository uses Git LFS, whose content a cluster does not carry.",
      "Leave out --cluster.",
    );
}
