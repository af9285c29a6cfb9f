// The command line. It parses, asks a supervisor, and prints; it loads nothing that does the work.

import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { explain } from "../system/errors.ts";
import { printable } from "../system/text.ts";
import { actions } from "./action.ts";
import { addDebate } from "./debate.ts";
import { describeExamples } from "./examples.ts";
import { addLane } from "./lane.ts";
import { addLoop } from "./loop.ts";
import { addManager } from "./manager.ts";
import { addPlans } from "./plan.ts";
import { addPr } from "./pr.ts";
import { printAdvice } from "./print.ts";
import { addReceipts } from "./receipts.ts";
import { addReport } from "./report.ts";
import { addReview } from "./review.ts";
import { addRole } from "./role.ts";
import { addRun } from "./run.ts";
import { addSession } from "./session.ts";
import { addSettle } from "./settle.ts";
import { addSignal } from "./signal.ts";
import { addWatch } from "./watch.ts";
import { addWorker } from "./worker.ts";

const EXIT_CODES = `
Exit codes:
  0 approve, or success   1 reject, or refused   2 nothing was started
  3 escalate              4 still running`;

export async function main(): Promise<void> {
  // A reader that has gone away, such as `head`, changes nothing about the outcome.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const program = new Command("csa")
    .description(manifest.description)
    .version(manifest.version)
    .option("--json", "print the answer as JSON")
    .option("--cd <dir>", "act as if started in this folder")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(explainUsage(printable(text))) })
    .showHelpAfterError("Add --help to see the usage.")
    .addHelpText("after", EXIT_CODES)
    .addHelpText("afterAll", describeExamples)
    .exitOverride();
  const act = actions((code) => {
    process.exitCode = code;
  });
  for (const add of [
    addRun,
    addPlans,
    addWorker,
    addReview,
    addDebate,
    addSession,
    addSettle,
    addReceipts,
    addPr,
    addRole,
    addSignal,
    addLane,
    addLoop,
    addWatch,
    addReport,
    addManager,
  ])
    add(program, act);

  try {
    await program.parseAsync();
  } catch (error) {
    process.exitCode = report(error);
  }
}

function explainUsage(error: string): string {
  const dashed = /unknown option '-[^']*\s/.test(error) ? "Put -- before a prompt that starts with a dash.\n" : "";
  const unquoted = /too many arguments for '(run|debate)'/.test(error)
    ? "Put the prompt, and each --scope glob, in quotes.\n"
    : "";
  return error.replace(/^error:/, "csa:") + dashed + unquoted;
}

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const known = explain(error);
  printAdvice(
    known
      ? `csa: ${known.message}\n${known.fix}`
      : `csa: this is a bug in csa-runner; please report it.\n${(error as Error).stack}`,
  );
  return known?.exitCode ?? 2;
}
