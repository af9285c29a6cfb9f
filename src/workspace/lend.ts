import fs from "node:fs";
import path from "node:path";
import { list, lstat, realPath } from "../system/files.ts";

/**
 * Links what the patterns match in the user's folder into one of the runner's. Each has a link of its own, so that
 * the user's stay read-only and other versions can be installed beside them. A `*` is a whole name.
 */
export function lend(users: string, own: string, patterns: readonly string[]): void {
  try {
    for (const pattern of patterns) link(users, own, pattern.split("/"));
  } catch {
    // Another session got there first, or something is in the way. The tool then fetches its own.
  }
}

function link(users: string, own: string, [name = "", ...rest]: string[]): void {
  // An agent can write there, and may have put a link in a folder's place.
  if (!fs.existsSync(users) || realPath(own) !== own) return;
  const names = name === "*" ? [...list(users), ...list(own)].filter((found) => !found.startsWith(".")) : [name];
  for (const found of new Set(names)) {
    const [source, target] = [path.join(users, found), path.join(own, found)];
    if (rest.length > 0) link(source, target, rest);
    else if (!fs.existsSync(target)) {
      if (lstat(target)) fs.rmSync(target);
      if (!fs.existsSync(source)) continue;
      fs.mkdirSync(own, { recursive: true });
      fs.symlinkSync(source, target);
    }
  }
}
