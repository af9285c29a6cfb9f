// Temporal's development server on loopback, with its state in a file so that it can be restarted.
import { once } from "node:events";
import net from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { installMissing, locateWith } from "../support/conda.js";

const PREFIX = path.resolve(import.meta.dirname, "../../.cache/tools");

export function setup() {
  return installMissing(PREFIX, { temporal: "temporalio-cli" });
}

export function temporalProgram() {
  return locateWith(PREFIX, "temporal");
}

export async function freePort() {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

export async function startServer(program, folder) {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const temporal = execa({ env: { HOME: folder }, extendEnv: false, reject: false, stdin: "ignore" });
  const flags = [
    "--headless",
    "--ip",
    "127.0.0.1",
    "--port",
    `${port}`,
    "--db-filename",
    path.join(folder, "temporal.db"),
  ];
  let running;
  const server = {
    address,
    cli: (...args) => temporal(program, [...args, "--address", address]),
    async start() {
      running = temporal(program, ["server", "start-dev", ...flags], { stdout: "ignore" });
      while ((await server.cli("workflow", "count")).exitCode !== 0) {
        if (running.exitCode !== null) throw new Error(`The server did not start: ${(await running).stderr}`);
        await sleep(100);
      }
    },
    async stop() {
      running.kill("SIGKILL");
      await running;
    },
  };
  await server.start();
  return server;
}
