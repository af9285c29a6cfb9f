import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { OBEDIENT, task, writeBatch } from "../batch/support.ts";
import { setup, startServer, temporalProgram } from "../cluster/server.js";
import { test } from "../support/project.ts";

const PACKAGE = path.resolve(import.meta.dirname, "../..");

test("a global install has no Temporal, and the line that it prints makes a cluster work", async ({ project }) => {
  const prefix = fs.mkdtempSync(path.join(os.tmpdir(), "csa-install-"));
  const npm = execa({ cwd: prefix, env: { npm_config_prefer_offline: "true", npm_config_audit: "false" } });
  const { stdout: tarball } = await npm`npm pack --ignore-scripts --silent ${PACKAGE}`;
  await npm`npm install --global --offline --prefix ${prefix} ${path.join(prefix, tarball.split("\n").at(-1))}`;
  await setup();
  const server = await startServer(temporalProgram(), prefix);
  const p = await project({ author: OBEDIENT });
  const csa = execa({
    cwd: p.root,
    env: { ...p.env, TEMPORAL_ADDRESS: server.address },
    extendEnv: false,
    reject: false,
  });
  const program = path.join(prefix, "bin/csa");
  let worker;
  onTestFinished(async () => {
    worker?.kill("SIGKILL");
    await server.stop();
    fs.rmSync(prefix, { recursive: true, force: true });
  });
  p.write("csa.toml", `[verify]\nkeys = ["${(await csa(program, ["key"])).stdout}"]\n`);
  await p.sh("git init -q --bare ../remote.git && git remote add origin ../remote.git");
  const commands = [
    ["batch", writeBatch(p, [task("a")]), "--cluster", "--land"],
    ["worker", "--remote", "../remote.git"],
  ];

  const refusals = await Promise.all(commands.map((args) => csa(program, args)));
  const [line, again] = refusals.map(({ stderr }) => stderr.split("\n").at(-1));
  expect([line, ...refusals.map(({ exitCode }) => exitCode)]).toEqual([again, 2, 2]);
  expect(line).toMatch(/^npm install /);
  await npm`sh -c ${line}`;

  worker = csa(program, commands[1]);
  expect(`${await new Promise((told) => worker.stderr.once("data", told))}`).toContain("Ready");
  expect((await csa(program, commands[0])).stdout).toMatch(/^APPROVE, landed/);
});
