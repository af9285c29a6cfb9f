// `npm run demo`: one real `csa run --land`, retold from what the session left behind.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { readAttempts } from "./attempts.js";
import { opening, story } from "./narrate.js";
import { setStage, TASK } from "./stage.js";

const CSA = path.join(import.meta.dirname, "../bin/csa.js");
const PLOT = "check_failed, review_findings, approve";
const NOTHING_STARTED = 2;

// Ctrl-C reaches csa too, which cancels the session. This process stays to clean up.
process.on("SIGINT", () => {});

const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "csa-demo-")));
try {
  console.log(opening(TASK));
  console.log(await play(await setStage(folder)));
} catch (error) {
  console.error(`The demo did not go as scripted. ${error.message}`);
  process.exitCode = 1;
} finally {
  fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

async function play(run) {
  const session = await dispatch(run);
  if (!session.landed) {
    const reasons = session.reasons.map(({ message }) => message);
    throw new Error([`Nothing landed; the decision is ${session.decision}.`, ...reasons].join("\n"));
  }
  const attempts = readAttempts(session);
  const plot = [...attempts.flatMap(({ failures }) => failures.map(({ code }) => code)), session.decision].join(", ");
  if (plot !== PLOT) throw new Error(`Expected ${PLOT}, but got ${plot}.`);
  const { stdout: head } = await run`git log -1 --format=${"%h %s"}`;
  if (!session.commit.startsWith(head.split(" ")[0])) throw new Error(`The branch ends in another commit: ${head}.`);
  return story(attempts, session, head);
}

/** Only the runner knows whether its sandbox starts here, and it refuses the run if not. */
async function dispatch(run, flags = []) {
  const args = ["run", TASK.objective, "--done-when", TASK.doneWhen, "--land", "--json", ...flags];
  const { exitCode, stdout, stderr, message } = await run("node", [CSA, ...args], { reject: false, stdin: "inherit" });
  if (stdout) return JSON.parse(stdout);
  if (exitCode !== NOTHING_STARTED || flags.length > 0 || !stderr.includes("--no-sandbox")) throw new Error(message);
  console.log(`${stderr.split("\n")[0]}\nSo the demo adds --no-sandbox, and runs unconfined.\n`);
  return dispatch(run, ["--no-sandbox"]);
}
