import type { Command } from "commander";
import { UserError } from "../system/errors.ts";
import type { Act } from "./action.ts";
import { dispatch, type OptionsOf, promptOf, withWorkFlags } from "./dispatch.ts";
import type { ExitCode } from "./print.ts";

export function addRun(program: Command, act: Act): void {
  const command = program
    .command("run")
    .description("dispatch a packet, wait, and print the brief")
    .argument("[prompt]", "the packet, or a follow-up's text")
    .option("--prompt-file <file>", "read the packet from a file, or from stdin with -")
    .option("--session <id>", "follow up: answer questions, ask for changes, or recover")
    .option("--read-only", "the task may change no file")
    .option("--land", "bring the change into this checkout if it is approved");
  withWorkFlags(command).action(act(run));
}

async function run([prompt]: string[], options: OptionsOf<"run"> & { promptFile?: string }): Promise<ExitCode> {
  const { promptFile: file, ...flags } = options;
  const text = await promptOf(prompt, file);
  if (text === undefined && flags.session === undefined) {
    throw new UserError(
      "The packet is empty: no task was given.",
      'Say what you want, as in `csa run "Fix the rounding"`, or pass --prompt-file.',
    );
  }
  return dispatch("run", { ...flags, text, file });
}
