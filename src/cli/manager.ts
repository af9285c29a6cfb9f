// The commands that set a manager up. What they do is in bundles of their own.

import type { Command } from "commander";
import { agentChannel } from "../client/ask.ts";
import { MAX_SECONDS } from "../contracts/limits.ts";
import type { InitOptions } from "../setup/init.ts";
import type { SetupOptions } from "../setup/setup.ts";
import { loadBundle } from "../system/bundle.ts";
import { UserError } from "../system/errors.ts";
import { lines, table } from "../system/text.ts";
import type { Act } from "./action.ts";
import { numberFrom, workingFolder } from "./options.ts";
import { type Common, type ExitCode, printAdvice, printAnswer } from "./print.ts";

export function addManager(program: Command, act: Act): void {
  const alone = { recover: false };
  program
    .command("setup")
    .description("make an agent a manager: install the skill, and register the MCP server")
    .argument("<tool>", "claude-code, codex, gemini or opencode")
    .option("--dry-run", "change nothing, and show the steps")
    .option("--remove", "take out what setup put in")
    .option("--strict", "for claude-code: add a profile that cannot read or edit")
    .action(act(setup, alone));
  program
    .command("init")
    .description("write a csa.toml for this repository, unless it has one")
    .option("--ci", "also a GitHub workflow that verifies receipts")
    .option("--dry-run", "write nothing, and print the proposal")
    .action(act(init, alone));
  program
    .command("doctor")
    .description("check that a dispatch can work here, and name each fix; exit 1 if it cannot")
    .action(act(doctor, alone));
  program
    .command("mcp")
    .description("serve the commands as MCP tools, over stdio")
    .option("--wait <seconds>", "how long a call waits (default: under the client's limit)", numberFrom(0, MAX_SECONDS))
    .action(act(mcp, alone));
}

function forManagers(): typeof import("../setup/main.ts") {
  if (agentChannel()) throw new UserError("That command is for the manager.", "Carry on with your task.");
  return loadBundle("setup");
}

async function setup([tool = ""]: string[], options: Common & SetupOptions): Promise<ExitCode> {
  const done = await forManagers().setup(tool, options);
  const heading = done.dry_run ? "Nothing was changed. The steps would be:" : `Done for ${done.tool}:`;
  const nothing = options.remove ? `Nothing to remove for ${done.tool}.` : `${done.tool} is set up already.`;
  printAnswer(options, done, () =>
    lines(done.steps.length > 0 ? [heading, ...done.steps.map((step) => `  ${step}`)] : [nothing]),
  );
  for (const note of done.notes) printAdvice(note);
  return 0;
}

async function init(_: string[], options: Common & InitOptions): Promise<ExitCode> {
  const done = await forManagers().init(workingFolder(options), options);
  for (const { path, outcome } of done.files) {
    if (outcome === "written") printAdvice(`Wrote ${path}. Look it over, and commit it.`);
    if (outcome === "kept") printAdvice(`${path} is there already, and was left as it is. This is only a proposal.`);
  }
  const several = done.files.length > 1;
  printAnswer(options, done, () =>
    done.files.map(({ path, text }) => (several ? `==> ${path} <==\n${text}` : text)).join("\n"),
  );
  for (const note of done.notes) printAdvice(note);
  return 0;
}

async function doctor(_: string[], options: Common): Promise<ExitCode> {
  const diagnosis = await forManagers().doctor(workingFolder(options));
  const rows = diagnosis.checks.flatMap(({ status, check, detail, fix }) => [
    [status === "ok" ? status : status.toUpperCase(), check, detail],
    ...(fix ? [["", "", `Fix: ${fix}`]] : []),
  ]);
  printAnswer(options, diagnosis, () => table(rows));
  return diagnosis.ok ? 0 : 1;
}

function mcp(_: string[], options: Common & { wait?: number }): ExitCode {
  const folder = options.cd === undefined ? undefined : workingFolder(options);
  loadBundle<typeof import("../mcp/server.ts")>("mcp").serve({ folder, seconds: options.wait });
  return 0;
}
