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

/** The same for a submodule's mode, which an index stores as the bytes 00 00 E0 00. */
export function mayTrackSubmodule({ index }: Indexed): boolean {
  const bytes = ifThere(() => fs.readFileSync(index)) ?? Buffer.alloc(0);
  // A search for all four would stop at every zero, and an index is full of them.
  for (let at = bytes.indexOf(0xe0); at >= 0; at = bytes.indexOf(0xe0, at + 1))
    if (bytes[at - 2] === 0 && bytes[at - 1] === 0 && bytes[at + 1] === 0) return true;
  return false;
}

/** Each tracked path, with a text that changes when its content does. */
export async function trackedFiles(at: Checkout, pathspecs: readonly string[] = []): Promise<Map<string, string>> {
  const lines = entries(await git(at, ["ls-files", "--stage", "-z", "--", ...pathspecs]));
  return new Map(lines.map((line) => [line.slice(line.indexOf("\t") + 1), line.slice(0, line.indexOf("\t"))]));
}
