// What csa takes up beside sandcastle: memory while ten runs wait for their agents, and disk once installed.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { inScratch } from "./measure.js";
import { installPeer, SANDCASTLE, sandcastleDriver } from "./peers.js";
import { createRepository, PACKET, TEST } from "./repository.js";
import { createUser } from "./user.js";

const RUNS = 10;

/** Long enough for each process to have settled into waiting. */
const SETTLE_MS = 15_000;

export async function measureFootprint() {
  const driver = await sandcastleDriver();
  const memory = [
    await waiting((user) => user("csa", ["run", PACKET])),
    await waiting((user) => user("node", [driver, "task", PACKET, TEST])),
  ];
  const disk = [await installedSize(), await kibibytes(path.join(await installPeer(SANDCASTLE), "node_modules"))];
  const row = (what, [ours, theirs]) => [
    what,
    (ours / 1024).toFixed(1),
    (theirs / 1024).toFixed(1),
    `${(ours / theirs).toFixed(2)}x`,
  ];
  return [
    ["MiB", "csa", `${SANDCASTLE.name} ${SANDCASTLE.version}`, "Ratio"],
    row(`Summed PSS of ${RUNS} waiting runs`, memory),
    row("Installed size", disk),
  ];
}

/** The PSS, in KiB, of all the processes that the runs have, but for the agents themselves. */
function waiting(start) {
  return inScratch(async (scratch) => {
    const [agent, held, released] = ["agent.sh", "held", "released"].map((name) => path.join(scratch, name));
    const then = path.join(import.meta.dirname, "fixtures/claude.sh");
    fs.writeFileSync(
      agent,
      `#!/bin/sh\necho >> '${held}'; until [ -e '${released}' ]; do sleep 0.2; done; exec '${then}'\n`,
      { mode: 0o755 },
    );
    const user = createUser(scratch, agent)({ env: { BENCH_MARK: scratch } });
    const startOne = async () => {
      const { root } = await createRepository(scratch, 100);
      fs.writeFileSync(
        path.join(root, "csa.toml"),
        `[run]\ntool = "claude-code"\njobs = ${RUNS}\n[review]\ntool = "none"\n`,
      );
      return start(user({ cwd: root }));
    };
    fs.writeFileSync(released, "");
    await startOne();
    for (const file of [held, released]) fs.rmSync(file);

    const runs = [];
    // One after another, since sandcastle's starts race for the user's git config.
    for (let count = 1; count <= RUNS; count++) {
      runs.push(startOne());
      while (!fs.existsSync(held) || fs.statSync(held).size < count) await Promise.race([sleep(100), ...runs]);
    }
    await sleep(SETTLE_MS);
    const total = fs.readdirSync("/proc").reduce((sum, pid) => sum + pssOf(pid, scratch), 0);
    fs.writeFileSync(released, "");
    await Promise.all(runs);
    return total;
  });
}

function pssOf(pid, mark) {
  try {
    const read = (name) => fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
    if (!read("environ").includes(`BENCH_MARK=${mark}`) || /^(claude|sleep)\n/.test(read("comm"))) return 0;
    return Number(/^Pss:\s+(\d+)/m.exec(read("smaps_rollup"))[1]);
  } catch {
    return 0;
  }
}

function installedSize() {
  return inScratch(async (scratch) => {
    const npm = execa({ cwd: scratch });
    const { stdout } = await npm`npm pack --ignore-scripts --silent ${path.join(import.meta.dirname, "..")}`;
    await npm`npm install --global --offline --prefix ${scratch} ./${stdout.split("\n").at(-1)}`;
    return kibibytes(path.join(scratch, "lib/node_modules"));
  });
}

async function kibibytes(folder) {
  return Number.parseInt((await execa`du -sk ${folder}`).stdout, 10);
}
