// The Markdown files in `handover/` belong to people as well, so an edit keeps their words and their way of saving.
import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../system/errors.ts";
import { lstat, writeWhole } from "../../system/files.ts";
import { normalizeSaved } from "../../system/text.ts";

const MAX_PAGE_BYTES = 32 * 1024 * 1024;

export interface Page {
  /** With LF line ends and no byte-order mark. Absent if there is no such file. */
  text?: string;
  save(text: string): void;
}

export function openPage(root: string, name: string): Page {
  const file = path.join(root, name);
  const stats = lstat(file);
  if (stats && (!stats.isFile() || stats.size > MAX_PAGE_BYTES))
    throw new UserError(`${name} is not a regular file of at most 32 MiB.`, "Move it out of the way.");
  const bytes = stats && fs.readFileSync(file);
  if (bytes && (!isUtf8(bytes) || bytes.includes(0)))
    throw new UserError(`${name} is not UTF-8 text.`, "Save it as UTF-8.");
  const saved = bytes?.toString() ?? "";
  const text = bytes && normalizeSaved(saved);
  const mark = saved.startsWith("\uFEFF") ? "\uFEFF" : "";
  const save = (next: string): void => {
    if (next !== text) writeWhole(file, mark + (saved.includes("\r\n") ? next.replaceAll("\n", "\r\n") : next));
  };
  return { text, save };
}

export function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

/** For each line, whether a code fence is still open after it. */
export function fenced(lines: readonly string[]): boolean[] {
  let open: string | undefined;
  return lines.map((line) => {
    const fence = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
    if (!open) open = fence;
    else if (fence?.startsWith(open) && line.trim() === fence) open = undefined;
    return open !== undefined;
  });
}

/** The cells of a table's row, with or without bars at its ends. */
export function cellsOf(line: string): string[] {
  return line
    .trim()
    .replace(/^\||(?<!\\)\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim());
}

/** Whether it is the line under a table's header. */
export function isRule(line = ""): boolean {
  return line.includes("|") && cellsOf(line).every((cell) => /^:?-+:?$/.test(cell));
}

/** A cell without its emphasis, in lower case. */
export function bare(cell = ""): string {
  return cell.replace(/^[*_`]+|[*_`]+$/g, "").toLowerCase();
}
