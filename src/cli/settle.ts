import { Argument, type Command } from "commander";
import { ask } from "../client/ask.ts";
import { resolveId } from "../session/record.ts";
import type { Act } from "./action.ts";
import { attend } from "./attend.ts";
import { nonEmpty } from "./options.ts";
import { type Common, type ExitCode, printSession } from "./print.ts";

export function addSettle(program: Command, act: Act): void {
  program
    .command("decide")
    .description("settle an escalation as the manager, or discard work")
    .argument("<id>", "a session's id, or a unique prefix")
    .addArgument(new Argument("<decision>").choices(["approve", "reject"]))
    .requiredOption("--reason <text>", "why, for the record", nonEmpty)
    .action(act(decide));
  program
    .command("land")
    .description("bring an approved change into the checkout that it was dispatched from")
    .argument("<id>", "a session's id, or a unique prefix")
    .action(act(land));
}

async function decide([id = "", word]: string[], options: Common & { reason: string }): Promise<ExitCode> {
  const decision = word === "approve" ? "approve" : "reject";
  return printSession(
    options,
    await attend(await ask({ kind: "decide", session: resolveId(id), decision, reason: options.reason })),
  );
}

async function land([id = ""]: string[], options: Common): Promise<ExitCode> {
  return printSession(options, await attend(await ask({ kind: "land", session: resolveId(id) })));
}
