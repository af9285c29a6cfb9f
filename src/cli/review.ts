import { type Command, Option } from "commander";
import { readPacketFile } from "../client/packet-file.ts";
import { resolveId } from "../session/record.ts";
import { UserError } from "../system/errors.ts";
import type { Act } from "./action.ts";
import { dispatch, type OptionsOf, withDispatchFlags } from "./dispatch.ts";
import { collect, nonEmpty, numberFrom } from "./options.ts";
import type { ExitCode } from "./print.ts";

export function addReview(program: Command, act: Act): void {
  const command = program
    .command("review")
    .description("have an independent agent judge a session, or a scope in git")
    .argument("[id]", "a session's id, or a unique prefix")
    .option("--session <id>", "the same, as a flag")
    .option("--diff", "the uncommitted changes, with untracked files (the default)")
    .option("--commit <commit>", "one commit", nonEmpty)
    .option("--range <a..b>", "the commits that B has and A lacks", nonEmpty)
    .option("--branch <branch>", "your branch since it left this one; from the trunk, this branch", nonEmpty)
    .option("--files <spec...>", "files, folders or globs, whole and as they are now", (spec, earlier?: string[]) =>
      collect(nonEmpty(spec), earlier),
    )
    .option("--reviewers <n>", "how many, across model families (default: 1)", numberFrom(1, 10, { whole: true }))
    .addOption(
      new Option("--consensus <rule>", "how they decide (default: unanimous)").choices(["unanimous", "majority"]),
    )
    .option("--context <file>", "a spec or notes to judge against, or - for stdin", nonEmpty)
    .addOption(
      new Option("--mode <mode>", "security looks for what an attacker could use").choices(["standard", "security"]),
    )
    .option("--fresh", "ask again, though a verdict is kept")
    .option("--fix", "hand blocking findings to an employee")
    .option("--land", "with --fix, land the fix if it is approved");
  withDispatchFlags(command).action(act(review));
}

async function review([id]: string[], options: OptionsOf<"review">): Promise<ExitCode> {
  const { context: file, session = id } = options;
  if (id !== undefined && id !== session) throw new UserError("Two sessions were named.", "Give one id.");
  const context = file === undefined ? undefined : await readPacketFile(file, "context", "--context");
  return dispatch("review", { ...options, session: session && sessionOf(session), context, file });
}

function sessionOf(name: string): string {
  try {
    return resolveId(name);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(error.message, `${error.fix} What is in git takes --commit, --range, --branch or --files.`);
  }
}
