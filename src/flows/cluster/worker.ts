// `csa worker`: this process is the supervisor of the sessions that it runs, so its agents die with it.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Worker } from "@temporalio/worker";
import { chooseAuthors } from "../../agents/choose.ts";
import { requireKnownTools } from "../../agents/tools.ts";
import { agentQueue } from "../../cluster/protocol.ts";
import { queueFor, remoteName } from "../../cluster/remote.ts";
import { clientFor, packagesFolder, requireServer, serverSettings, temporal } from "../../cluster/temporal.ts";
import { MAX_SECONDS } from "../../contracts/limits.ts";
import { readUserConfig } from "../../contracts/read-config.ts";
import { keyLine, signingKey } from "../../receipt/key.ts";
import { digest } from "../../system/digest.ts";
import { UserError } from "../../system/errors.ts";
import { readText, writeWhole } from "../../system/files.ts";
import { git, tryGit } from "../../system/git.ts";
import { keepHeadroom } from "../../system/headroom.ts";
import { findSandbox } from "../../system/sandbox/find.ts";
import { createState, packagePath, statePath } from "../../system/state.ts";
import { oneLine } from "../../system/text.ts";
import { shutdown } from "../supervise.ts";
import { activitiesOf } from "./activities.ts";
import { Checkouts } from "./checkout.ts";

export interface WorkerOptions {
  remotes: string[];
  queue?: string;
  say: (line: string) => void;
}

/** Returns when it has been asked to stop, and has finished what it had. */
export async function runWorker({ remotes, queue: asked, say }: WorkerOptions): Promise<void> {
  const server = serverSettings();
  createState();
  keepHeadroom();
  const config = readUserConfig();
  requireKnownTools(config);
  chooseAuthors({}, config, os.homedir());
  const [key, { jobs }, queue] = [keyLine(signingKey(config)), config.run, asked ?? config.cluster.queue];
  const client = clientFor(server);
  const urls = remotes.map((url) => (fs.existsSync(url) ? path.resolve(url) : url));
  await Promise.all([requireServer(client, server), findSandbox(config.sandbox.enabled), requireRemotes(urls)]);

  const { Worker, NativeConnection, Runtime, DefaultLogger } = temporal("@temporalio/worker");
  const logger = new DefaultLogger("ERROR", ({ message }) => say(`Temporal: ${oneLine(message)}`));
  Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging: { filter: "ERROR", forward: {} } } });
  const [connection, code] = await Promise.all([NativeConnection.connect(server.options), workflowCode()]);
  const common = {
    connection,
    namespace: server.namespace,
    // How a caller learns the size of the fleet, and whether it trusts any of it.
    identity: `${os.hostname()}:${process.pid} jobs=${jobs} ${key}`,
    shutdownGraceTime: MAX_SECONDS * 1000,
    // A cancellation arrives with the answer to a heartbeat.
    maxHeartbeatThrottleInterval: 2000,
  };
  const { Context } = temporal("@temporalio/activity");
  const shops = urls.map((url) => ({ url, checkouts: new Checkouts(url) }));
  const workers: Worker[] = [];
  for (const { url, checkouts } of shops) {
    const { work, ...stack } = activitiesOf({ checkouts, client, context: () => Context.current(), say });
    const taskQueue = queueFor(queue, url);
    workers.push(
      await Worker.create({
        ...common,
        taskQueue: agentQueue(taskQueue),
        activities: { work },
        maxConcurrentActivityTaskExecutions: jobs,
      }),
      await Worker.create({
        ...common,
        taskQueue,
        activities: stack,
        workflowBundle: { code },
        // One more than can check, for the merge that the others wait for.
        maxConcurrentActivityTaskExecutions: jobs + 1,
        stickyQueueScheduleToStartTimeout: 2000,
      }),
    );
  }

  drainOnSignal(workers, say);
  const running = workers.map((worker) => worker.run());
  say(
    `Ready for ${jobs} at once, on queue ${queue} at ${server.address}, for ${urls.map(remoteName).join(", ")}. Key: ${key}`,
  );
  await Promise.all(running);
  for (const { checkouts } of shops) checkouts.close();
  await Promise.all([connection.close(), client.connection.close()]);
}

function drainOnSignal(workers: Worker[], say: WorkerOptions["say"]): void {
  let asked = false;
  const stop = (): void => {
    if (asked)
      return shutdown.abort({ code: "interrupted", message: "Its worker was stopped. The work so far is kept." });
    asked = true;
    say("Taking no more tasks, and finishing those that run. Ctrl-C again hands them to other workers.");
    for (const worker of workers) worker.shutdown();
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);
}

/** Found out now, since a push first comes when an agent has been paid. */
async function requireRemotes(urls: string[]): Promise<void> {
  const at = { root: statePath("cluster", "probe") };
  await git({ root: statePath() }, ["init", "--quiet", at.root]);
  for (const url of urls) {
    const { exitCode, stderr } = await tryGit(at, ["push", "--dry-run", "--", url, ":refs/csa/probe"]);
    if (exitCode === 0 || stderr.includes("hash algorithm")) continue;
    throw new UserError(
      `The remote ${remoteName(url)} cannot be reached: ${oneLine(stderr.replaceAll(url, remoteName(url)))}`,
      "Give --remote a URL that this machine can fetch from and push to, with no prompt.",
    );
  }
}

/** Temporal runs a workflow only as a bundle of its own making, which takes seconds, and so is kept. */
async function workflowCode(): Promise<string> {
  const workflowsPath = packagePath("dist/workflow.cjs");
  const file = statePath("workflows", `${digest([readText(workflowsPath), packagesFolder()])}.js`);
  const kept = readText(file);
  if (kept) return kept;
  const { bundleWorkflowCode, DefaultLogger } = temporal("@temporalio/worker");
  const modules = [path.join(packagesFolder(), "node_modules"), "node_modules"];
  const { code } = await bundleWorkflowCode({
    workflowsPath,
    logger: new DefaultLogger("ERROR"),
    webpackConfigHook: (settings) => ({ ...settings, resolve: { ...settings.resolve, modules } }),
  });
  writeWhole(file, code);
  return code;
}
