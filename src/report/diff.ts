// The change as files, hunks and lines, cut to what a browser and a reader can take.
import fs from "node:fs";
import parse from "parse-diff";
import { tryGit } from "../system/git.ts";
import { count, head } from "../system/text.ts";
import { holdsCredentials, withoutSecrets } from "./scrub.ts";

export interface Diff {
  files: FileDiff[];
  /** What is missing from the whole, and why. */
  note?: string;
}

export interface FileDiff {
  path: string;
  /** Such as `new` or `renamed from a.js`. */
  status: string;
  added: number;
  removed: number;
  lines: Line[];
  /** What is missing from this file, and why. */
  note?: string;
}

interface Line {
  kind: "hunk" | "add" | "del" | "normal";
  before?: number;
  after?: number;
  text: string;
}

const MOST = { files: 200, lines: 10_000, linesInFile: 1000, bytesInLine: 500 };

/** `paths` are all that changed, those first that must not be left out. */
export async function readDiff(root: string, from: string, to: string, paths: string[]): Promise<Diff> {
  if (paths.length === 0) return { files: [] };
  // Plumbing runs none of the user's diff programs. To it, a file above the threshold is binary.
  const at = { root, settings: ["core.quotePath=false", "core.bigFileThreshold=1m"] };
  const args = ["--literal-pathspecs", "diff-tree", "-p", "-M", from, to, "--", ...paths.slice(0, MOST.files)];
  const result = fs.existsSync(root) ? await tryGit(at, args) : undefined;
  if (result?.exitCode !== 0) return { files: [], note: "The repository no longer has this change." };
  const rest = paths.length - MOST.files;
  const note = `Cut: ${count(rest, "more file")}. For all of it: git diff ${from} ${to}`;
  return { files: filesOf(result.stdout), note: rest > 0 ? note : undefined };
}

export function filesOf(patch: string): FileDiff[] {
  let room = MOST.lines;
  return patch.split(/\n(?=diff --git )/).flatMap((text) => {
    const rows = text.replace(/\n$/, "").split("\n");
    const start = rows.findIndex((row) => row.startsWith("@@"));
    const body = start < 0 ? [] : rows.slice(start);
    const shown = body.slice(0, Math.min(room, MOST.linesInFile));
    const [file] = parse([...(start < 0 ? rows : rows.slice(0, start)), ...shown].join("\n"));
    if (!file) return [];
    const path = unescaped(file.deleted ? file.from : file.to);
    const marked = (mark: string): number => body.filter((row) => row.startsWith(mark)).length;
    const about = { path: visible(path), status: visible(statusOf(file)), added: marked("+"), removed: marked("-") };
    if (holdsCredentials(path) || spansLines(body))
      return { ...about, lines: [], note: "Withheld, as it may hold a secret." };
    if (/^Binary files /m.test(text) && start < 0) return { ...about, lines: [], note: "Binary, or over 1 MiB." };
    room -= shown.length;
    const cut = body.length - shown.length;
    return {
      ...about,
      lines: file.chunks.flatMap(linesOf),
      note: cut > 0 ? `Cut: ${count(cut, "more line")}.` : undefined,
    };
  });
}

/** Whether it holds a secret of several lines, which would not be recognised line by line. */
function spansLines(body: string[]): boolean {
  const lines = body.slice(0, 2 * MOST.linesInFile).map((row) => row.slice(1).replace(/\r$/, ""));
  return visible(lines.join("\n")).split("\n").length < lines.length;
}

/** Code that hides or reorders its own text must not look innocent, so such characters are spelled out. */
function visible(text: string): string {
  const spelled = (character: string): string =>
    `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`;
  return withoutSecrets(text.replace(/(?![\t\n])[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, spelled));
}

/** Git escapes quotes and backslashes in a name. Its escapes of control characters read well as they are. */
function unescaped(name = ""): string {
  return name.replace(/\\(["\\])/g, "$1");
}

function statusOf({ from, to, oldMode, newMode, ...file }: parse.File): string {
  if (file.new) return "new";
  if (file.deleted) return "deleted";
  if (from !== to) return `renamed from ${unescaped(from)}`;
  return oldMode === newMode ? "" : `mode ${oldMode} to ${newMode}`;
}

function linesOf({ content, changes }: parse.Chunk): Line[] {
  const bounded = (text: string): string => head(visible(text.replace(/\r$/, "")), MOST.bytesInLine);
  const lines = changes.map((change): Line => {
    const text = bounded(change.content.slice(1));
    if (change.content.startsWith("\\")) return { kind: "hunk", text: text.trim() };
    if (change.type === "normal") return { kind: "normal", before: change.ln1, after: change.ln2, text };
    return change.type === "add" ? { kind: "add", after: change.ln, text } : { kind: "del", before: change.ln, text };
  });
  return [{ kind: "hunk", text: bounded(content) }, ...lines];
}
