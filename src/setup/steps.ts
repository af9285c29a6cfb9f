// Setup first decides on its steps, so that a dry run shows exactly what a real one does.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { execa } from "execa";
import { UserError } from "../system/errors.ts";
import { list, readText, write } from "../system/files.ts";
import { redact } from "../system/secrets.ts";
import { ends, oneLine, shellWord } from "../system/text.ts";

export type Step =
  | { write: string; text: string }
  | { remove: string }
  | { run: string[] }
  /** `what` says what the change is, and never holds a value from the file. */
  | { edit: string; what: string; change(text: string): string };

const TIMEOUT_MS = 60_000;

export function describeStep(step: Step): string {
  if ("write" in step) return `write ${step.write}`;
  if ("remove" in step) return `remove ${step.remove}`;
  if ("edit" in step) return `edit ${step.edit}: ${step.what}`;
  // An entry that is put back may hold the user's own variables.
  return `run ${step.run.map((word) => (word.startsWith("{") ? "ENTRY" : shellWord(word))).join(" ")}`;
}

export async function takeStep(step: Step): Promise<void> {
  if ("write" in step) write(step.write, step.text);
  // In place, so that a link into someone's dotfiles stays a link.
  else if ("edit" in step) write(step.edit, step.change(readText(step.edit) ?? ""));
  else if ("remove" in step) removeWithFolder(step.remove);
  else await run(step.run);
}

/** Only a folder of our own goes with its last file. */
function removeWithFolder(file: string): void {
  fs.rmSync(file);
  const folder = path.dirname(file);
  if (/^csa(-|$)/.test(path.basename(folder)) && fs.lstatSync(folder).isDirectory() && list(folder).length === 0)
    fs.rmdirSync(folder);
}

async function run([program = "", ...args]: string[]): Promise<void> {
  // Away from any project, whose own settings the tool would read.
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "csa-setup-"));
  const options = { cwd, env: { PWD: cwd }, stdin: "ignore", all: true, timeout: TIMEOUT_MS, reject: false } as const;
  const { failed, all, code, timedOut } = await execa(program, args, options);
  fs.rmSync(cwd, { recursive: true, force: true });
  if (!failed) return;
  const cause = timedOut ? "it did not end" : ends(oneLine(redact(all || code || "")), 600);
  throw new UserError(
    `\`${program} ${args.slice(0, 2).join(" ")}\` failed: ${cause}`,
    "Mend that, and run setup again.",
  );
}
