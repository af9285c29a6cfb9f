import fs from "node:fs";
import { ifThere } from "../system/files.ts";
import { type Checkout, entries, git } from "../system/git.ts";

export type Indexed = Checkout & { index: string };

/** The index format that stores only the part of a path that differs from the one before. */
const COMPRESSED = 4;

/** False if no tracked path has any of these parts. It spares most repositories a process that lists every file. */
export function mayTrack({ index }: Indexed, parts: readonly string[]): boolean {
  const bytes = ifThere(() => fs.readFileSync(index));
  return bytes !== undefined && (bytes[7] === COMPRESSED || parts.some((part) => bytes.includes(part)));
}

/** Each tracked path, with a text that changes when its content does. */
export async function trackedFiles(at: Checkout, pathspecs: readonly string[] = []): Promise<Map<string, string>> {
  const lines = entries(await git(at, ["ls-files", "--stage", "-z", "--", ...pathspecs]));
  return new Map(lines.map((line) => [line.slice(line.indexOf("\t") + 1), line.slice(0, line.indexOf("\t"))]));
}
