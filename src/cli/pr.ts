import type { Command } from "commander";
import type { Act } from "./action.ts";
import { dispatch, type OptionsOf, withDispatchFlags } from "./dispatch.ts";
import { nonEmpty, numberFrom } from "./options.ts";

export function addPr(program: Command, act: Act): void {
  const command = program
    .command("pr")
    .description("push this branch, and see its pull request through review and CI")
    .option("--base <branch>", "the branch to merge into (default: the repository's default branch)", nonEmpty)
    .option("--rounds <n>", "rounds of fixes before escalating (default: 3)", numberFrom(1, 20, { whole: true }))
    .option("--merge", "merge the head that was reviewed, once it is clear");
  withDispatchFlags(command).action(act((_, options: OptionsOf<"pr">) => dispatch("pr", options)));
}
