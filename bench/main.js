// `npm run bench -- [ROW...] [--rounds N]`

import { Argument, Command, InvalidArgumentError } from "commander";
import { measureGrowth } from "./batch.js";
import { measureCommands } from "./commands.js";
import { measureFloods } from "./flood.js";
import { measureFootprint } from "./footprint.js";
import { measure } from "./measure.js";
import { machine, markdown, table } from "./print.js";
import { ROWS } from "./rows.js";

const LEGEND = `Wall time: the median (and range) of interleaved rounds. The ratio is csa's median over the peer's.
In a task, csa runs confined; sandcastle makes a worktree, runs the agent and the test unconfined, and removes it.`;

/** Measurements with a table of their own. Temporal is loaded only for those that need it. */
const TABLES = {
  commands: measureCommands,
  footprint: measureFootprint,
  flood: measureFloods,
  growth: measureGrowth,
  workers: async () => (await import("./cluster.js")).measureWorkers(),
  limits: async () => (await import("./cluster.js")).measureLimits(),
};

const program = new Command("npm run bench --")
  .addArgument(
    new Argument("[rows...]", "the rows to time; all by default").choices([
      ...ROWS.map(({ name }) => name),
      ...Object.keys(TABLES),
    ]),
  )
  .option("--rounds <n>", "timed rounds for each row", wholeNumber)
  .parse();

const wanted = (name) => program.args.length === 0 || program.args.includes(name);

const interrupt = new AbortController();
process.once("SIGINT", () => interrupt.abort());

try {
  const description = await machine();
  const results = [];
  for (const row of ROWS.filter(({ name }) => wanted(name))) {
    console.error(`Timing ${row.name}`);
    const [csa, peer] = await measure(row, program.opts().rounds ?? row.rounds, interrupt.signal);
    results.push({ row, csa, peer });
  }
  if (results.length > 0) console.log(`${table(results)}\n\n${LEGEND}\n`);
  for (const [name, rows] of Object.entries(TABLES)) if (wanted(name)) console.log(`${markdown(await rows())}\n`);
  console.log(`${description}.`);
} catch (error) {
  console.error(interrupt.signal.aborted ? "Interrupted." : `The benchmark stopped: ${error.message}`);
  process.exitCode = 1;
}

function wholeNumber(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}
