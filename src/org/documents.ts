// The documents at a role's addresses, and which of them it has been shown. An edit makes a document unread again.
import fs from "node:fs";
import path from "node:path";
import { nanoid } from "nanoid";
import { digest } from "../system/digest.ts";
import { readText } from "../system/files.ts";
import { type Checkout, entries, git } from "../system/git.ts";
import type { Role } from "./registry.ts";

export interface Document {
  path: string;
  blob: string;
  bytes: number;
  state: "read" | "unread";
}

const MAX_READ_BYTES = 1024 * 1024;

/** Those in this tree or commit: the undated ones, and then the newest first. */
export async function documentsOf(at: Checkout, tree: string, office: string, role: Role): Promise<Document[]> {
  if (role.reads.length === 0) return [];
  const listing = await git(at, ["ls-tree", "-r", "-l", "-z", "--full-tree", tree, "--", ...role.reads]);
  const shown = new Set(readText(shownFile(office, role))?.split("\n"));
  const today = datedFolder();
  return entries(listing)
    .flatMap((entry) => [...entry.matchAll(/^100\d+ blob (\w+) +(\d+)\t(.+)/gs)])
    .map(([, blob = "", bytes, file = ""]) => ({ path: file, blob, bytes: Number(bytes) }))
    .filter((found) => found.bytes > 0 && !path.basename(found.path).startsWith("."))
    .map((found) => ({ found, age: ageOf(found.path, today) }))
    .sort((one, other) => one.age - other.age)
    .map(({ found }) => ({ ...found, state: shown.has(markOf(found)) ? "read" : "unread" }));
}

/** The text of each, or undefined for one that is binary or very large. */
export async function readDocuments(at: Checkout, documents: readonly Document[]): Promise<(string | undefined)[]> {
  const readable = documents.filter(({ bytes }) => bytes <= MAX_READ_BYTES);
  if (readable.length === 0) return [];
  const border = `<${nanoid()}>`;
  const output = await git(at, ["cat-file", `--batch=${border}`], readable.map(({ blob }) => `${blob}\n`).join(""));
  const texts = output.split(`${border}\n`).slice(1);
  return documents.map((document) => {
    const text = texts[readable.indexOf(document)];
    return text?.includes("\0") ? undefined : text;
  });
}

/** Sessions of one role may do this at once, so the file is only ever appended to. */
export function markShown(office: string, role: Role, documents: readonly Document[]): void {
  const marks = documents.filter(({ state }) => state === "unread").map(markOf);
  if (marks.length === 0) return;
  fs.mkdirSync(path.dirname(shownFile(office, role)), { recursive: true });
  fs.appendFileSync(shownFile(office, role), `\n${marks.join("\n")}`);
}

/** Today as `MM/DD`, by the local clock. */
export function datedFolder(now = new Date()): string {
  return [now.getMonth() + 1, now.getDate()].map((part) => `${part}`.padStart(2, "0")).join("/");
}

/** For sorting. A folder has no year, so a date after today's is last year's. */
function ageOf(file: string, today: string): number {
  const date = /\/(\d\d\/\d\d)\//.exec(file)?.[1];
  const number = (text: string): number => Number(text.replace("/", ""));
  return date === undefined ? -1 : (number(today) - number(date) + 10_000) % 10_000;
}

function markOf({ path: file, blob }: Pick<Document, "path" | "blob">): string {
  return digest([file, blob]);
}

function shownFile(office: string, { name }: Role): string {
  return path.join(office, "shown", `${name}.v1`);
}
