import fs from "node:fs";
import path from "node:path";
import type { Command } from "commander";
import { sessionPath } from "../session/paths.ts";
import { resolveId } from "../session/record.ts";
import { loadBundle } from "../system/bundle.ts";
import { digest } from "../system/digest.ts";
import { messageOf, UserError } from "../system/errors.ts";
import { write } from "../system/files.ts";
import { createState, statePath } from "../system/state.ts";
import type { Act } from "./action.ts";
import { nonEmpty, workingFolder } from "./options.ts";
import { type Common, type ExitCode, printAnswer } from "./print.ts";

export function addReport(program: Command, act: Act): void {
  program
    .command("report")
    .description("write one HTML file about a session, or a scorecard of tools and models, and print its path")
    .argument("[id]", "a session's id, or a unique prefix; without one, the scorecard")
    .option("-o, --output <file>", "where to write it, or - for stdout (default: with csa's state)", nonEmpty)
    .option("--all", "score the sessions of every repository")
    .action(act(report));
}

async function report([prefix]: string[], options: Common & { output?: string; all?: boolean }): Promise<ExitCode> {
  const { output, all, json } = options;
  if (prefix !== undefined && all) throw new UserError("--all is for the scorecard.", "Leave out the id, or --all.");
  if (output === "-" && json)
    throw new UserError("Stdout cannot hold both the page and JSON.", "Give --output a file.");
  const id = prefix === undefined ? undefined : resolveId(prefix);
  const folder = all ? undefined : workingFolder(options);
  const { reportSession, reportScorecard } = loadBundle<typeof import("../report/main.ts")>("report");
  const { html, ...figures } = id ? await reportSession(id) : reportScorecard(folder);
  if (output === "-") process.stdout.write(html);
  else {
    const file = output === undefined ? keep(html, id, folder) : save(html, path.resolve(output));
    printAnswer(options, { path: file, ...figures }, () => `${file}\n`);
  }
  return 0;
}

/** Never in the checkout, where the next task would take it for uncommitted work. */
function keep(html: string, id: string | undefined, folder = ""): string {
  const file = id ? sessionPath(id, "report.html") : statePath("scorecards", `${digest(folder).slice(0, 10)}.html`);
  createState();
  write(file, html);
  return file;
}

function save(html: string, file: string): string {
  try {
    fs.writeFileSync(file, html);
    return file;
  } catch (error) {
    throw new UserError(
      `The report cannot be written: ${messageOf(error)}.`,
      "Give --output a file in a folder that exists.",
    );
  }
}
