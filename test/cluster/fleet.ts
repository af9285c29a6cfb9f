// A caller, a bare remote, and workers that each have a home, a key and an agent of their own.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import toml from "@iarna/toml";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { OBEDIENT } from "../batch/support.ts";
import { HAS_SANDBOX } from "../support/project.ts";
import { startServer, temporalProgram } from "./server.js";

/** One server for a file's tests. Each has a remote, and so a queue, of its own. */
export function useServer() {
  const server = {};
  beforeAll(async () => {
    server.folder = fs.mkdtempSync(path.join(os.tmpdir(), "csa-temporal-"));
    Object.assign(server, await startServer(temporalProgram(), server.folder));
  }, 120_000);
  afterAll(async () => {
    await server.stop();
    fs.rmSync(server.folder, { recursive: true });
  });
  return server;
}

/** Each agent notes `WORKER TASK ATTEMPT NONCE` in `ran`. `strangers` are workers whose keys the project does not trust. */
export async function createFleet(
  server,
  p,
  { names = ["one", "two", "three"], strangers = [], run = {}, own = {}, shared = {} } = {},
) {
  const remote = path.join(p.top, "remote.git");
  p.env.TEMPORAL_ADDRESS = server.address;
  const workers = {};
  for (const name of [...names, ...strangers]) {
    const noted = `echo "${name} $(sed -n 's/.*<<summary=\\([a-z]*\\).*/\\1/p' "$PROMPT" | head -1) $CSA_ATTEMPT $CSA_RESULT_TOML_ATTEMPT_NONCE" >> $NOTES/ran`;
    const author = p.agent(`author-${name}`, `WORKER=${name}; ${noted}\n${OBEDIENT}`);
    const config = {
      review: { tool: "none" },
      sandbox: { enabled: HAS_SANDBOX },
      ...own,
      tools: { author, ...own.tools },
    };
    p.write(
      `../${name}/.config/csa-runner/config.toml`,
      toml.stringify({ run: { tool: "author", jobs: 1 }, ...config }),
    );
    const env = { ...p.env, HOME: path.join(p.top, name), WORKER_API_TOKEN: "the-workers-own-secret" };
    const key = (await p.csaWith({ env }, "key")).stdout;
    // Bundling the workflow takes seconds, which one worker can spend for all.
    fs.mkdirSync(path.join(server.folder, "workflows"), { recursive: true });
    fs.symlinkSync(path.join(server.folder, "workflows"), path.join(env.HOME, ".local/state/csa-runner/workflows"));
    const worker = { key, env, output: "" };
    worker.start = async () => {
      worker.output = "";
      worker.process = p.csaWith({ env, cwd: p.top, buffer: false }, "worker", "--remote", remote);
      worker.process.stderr.on("data", (text) => (worker.output += text));
      await p.until(() => worker.output.includes("Ready") || worker.process.exitCode !== null);
      if (!worker.output.includes("Ready")) throw new Error(worker.output);
    };
    workers[name] = worker;
  }
  const keys = names.map((name) => workers[name].key);
  p.write("csa.toml", toml.stringify({ ...shared, run, verify: { keys }, cluster: { lost_after: 6 } }));
  await p.sh(
    `git add -A && git commit -qm Trust && git init -q --bare '${remote}' && git remote add origin '${remote}'`,
  );
  p.start = await p.sh("git rev-parse HEAD");
  onTestFinished(async ({ task }) => {
    for (const [name, { process, output }] of Object.entries(workers)) {
      if (task.result.state === "fail") console.error(`${name}:\n${output}`);
      process?.kill("SIGKILL");
      await process;
    }
  });
  return {
    workers,
    remote,
    async start(...chosen) {
      const starting = chosen.length > 0 ? chosen : Object.keys(workers);
      if (fs.readdirSync(path.join(server.folder, "workflows")).length === 0) await workers[starting.shift()].start();
      await Promise.all(starting.map((name) => workers[name].start()));
    },
    ran: (task) =>
      (p.note("ran") ?? "")
        .split("\n")
        .map((line) => line.split(" "))
        .map(([worker, name, attempt, nonce]) => ({ worker, name, attempt, nonce }))
        .filter(({ name }) => name && (task === undefined || name === task)),
  };
}

/** A task's shell that has a child run this. The marks around it are in octal, as they would end the task's own. */
export const delegating = (shell) => `csa run "$(printf "\\74\\74${shell}\\76\\76")"`;
