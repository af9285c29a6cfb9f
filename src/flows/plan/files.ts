import { MAX_PACKET_BYTES } from "../../contracts/limits.ts";
import { planFile } from "../../session/paths.ts";
import { UserError } from "../../system/errors.ts";
import { readUntrusted } from "../../system/files.ts";
import { normalizeSaved } from "../../system/text.ts";

/** Well within what a model reads at once. */
const MAX_TODO_BYTES = 512 * 1024;

/** The plan as it now stands on disk, where the user may have edited it. */
export function readTodo(id: string): string {
  const text = readPlanFile(planFile(id, "TODO.md"), MAX_TODO_BYTES);
  if (text?.trim()) return text;
  throw new UserError(
    `${planFile(id, "TODO.md")} is ${text === undefined ? "missing" : "empty"}.`,
    "Write the plan there.",
  );
}

export function readPlannedTasks(id: string): { file: string; text: string } | undefined {
  const file = planFile(id, "tasks.toml");
  const text = readPlanFile(file, MAX_PACKET_BYTES);
  return text === undefined ? undefined : { file, text };
}

function readPlanFile(file: string, maxBytes: number): string | undefined {
  const read = readUntrusted(file, maxBytes);
  if (read && "problem" in read) throw new UserError(`${file} cannot be read: ${read.problem}.`, "Write it anew.");
  if (read?.text.includes("\0")) throw new UserError(`${file} is not UTF-8 text.`, "Save it as UTF-8.");
  return read && normalizeSaved(read.text);
}
