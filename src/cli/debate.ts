import type { Command } from "commander";
import type { Act } from "./action.ts";
import { dispatch, type OptionsOf, promptOf, withDispatchFlags } from "./dispatch.ts";
import { numberFrom } from "./options.ts";
import type { ExitCode } from "./print.ts";

export function addDebate(program: Command, act: Act): void {
  const command = program
    .command("debate")
    .description("have two agents argue a question until they agree")
    .argument("[question]", "a proposal, or a question with a yes or no")
    .option("--prompt-file <file>", "read the question from a file, or from stdin with -")
    .option("--session <id>", "the session or plan that it is about")
    .option(
      "--rounds <n>",
      "at most this many, counting the first answers (default: 3)",
      numberFrom(1, 20, { whole: true }),
    );
  withDispatchFlags(command).action(act(debate));
}

async function debate([question]: string[], options: OptionsOf<"debate"> & { promptFile?: string }): Promise<ExitCode> {
  const { promptFile, ...flags } = options;
  return dispatch("debate", { ...flags, text: (await promptOf(question, promptFile)) ?? "" });
}
