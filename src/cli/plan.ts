import type { Command } from "commander";
import { readBatchFile } from "../client/packet-file.ts";
import { UserError } from "../system/errors.ts";
import type { Act } from "./action.ts";
import { dispatch, type OptionsOf, promptOf, withWorkFlags } from "./dispatch.ts";
import { nonEmpty } from "./options.ts";
import type { ExitCode } from "./print.ts";

interface Prompted {
  promptFile?: string;
}

const BATCH_FORMAT = `
The file has a table for each task, of which only name and prompt are required:
  [[tasks]]
  name = "command"
  prompt = "Add an import command"
  scope = ["src/**"]
  done_when = ["npm test exits 0"]
  depends_on = ["parser"]
In Markdown each "- [ ] item" is a task, and they run in order.
--dry-run shows how the file was read, and starts nothing.`;

export function addPlans(program: Command, act: Act): void {
  const planning = program
    .command("plan")
    .description("have an employee write a plan, and change nothing")
    .argument("[goal]", "what to plan, as a sentence or a packet")
    .option("--prompt-file <file>", "read the goal from a file, or from stdin with -");
  withWorkFlags(planning).action(act(plan));

  const implementing = program
    .command("implement")
    .description("approve a plan, and have it carried out")
    .argument("<id>", "the plan's session, or a unique prefix")
    .argument("[prompt]", "what else the employee should know")
    .option("--prompt-file <file>", "read that from a file, or from stdin with -")
    .option("--land", "bring the change into this checkout if it is approved");
  withWorkFlags(withClusterFlags(implementing)).action(act(implement));

  const batching = program
    .command("batch")
    .description("run a graph of tasks, and stack up the approved ones as one commit each")
    .argument("<file>", "[[tasks]] in TOML, or a Markdown checklist; - is stdin")
    .option("--land", "bring what is approved into this checkout")
    .option("--read-only", "no task may change a file")
    .option("--fresh", "run every task, also those that an earlier run of this file got approved")
    .addHelpText("after", BATCH_FORMAT);
  withWorkFlags(withClusterFlags(batching)).action(act(batch));
}

function withClusterFlags(command: Command): Command {
  return command
    .option("--cluster", "run the tasks on workers, through Temporal")
    .option("--remote <name>", "the git remote that the workers share, or its URL (default: origin)", nonEmpty)
    .option("--queue <name>", "the workers' task queue (default: csa)", nonEmpty);
}

async function plan([goal]: string[], { promptFile: file, ...flags }: OptionsOf<"plan"> & Prompted): Promise<ExitCode> {
  const text = await promptOf(goal, file);
  if (text === undefined)
    throw new UserError(
      "No goal was given.",
      'Say what to plan, as in `csa plan "Add CSV import"`, or pass --prompt-file.',
    );
  return dispatch("plan", { ...flags, text, file });
}

async function implement(
  [session = "", prompt]: string[],
  { promptFile: file, ...flags }: OptionsOf<"implement"> & Prompted,
): Promise<ExitCode> {
  return dispatch("implement", { ...flags, session, file, text: await promptOf(prompt, file) });
}

async function batch([file = ""]: string[], options: OptionsOf<"batch">): Promise<ExitCode> {
  return dispatch("batch", { ...options, ...(await readBatchFile(file, "csa batch")) });
}
