// Cargo's `target` is kept for its compiled dependencies. Cargo goes by file times and never deletes,
// so whatever else is there could stand in for source that has changed or gone.
import fs from "node:fs";
import path from "node:path";
import { lstat, realPath, remove } from "../system/files.ts";
import { folderAt } from "./folder.ts";

const KEPT = new Set(["deps", "incremental", "CACHEDIR.TAG", ".rustc_info.json"]);
/** These hold a folder for each package, named after it. */
const BY_PACKAGE = new Set([".fingerprint", "build"]);
/** A profile's folder lies in `target`, or in a platform's folder there. */
const PROFILE_DEPTH = 2;

/** Leaves what was compiled from other people's packages, and the compiler's incremental state. */
export function pruneTarget(root: string, target: string): void {
  const top = path.join(root, target);
  if (realPath(top) !== top || !lstat(top)?.isDirectory()) return remove(top);
  const lockfile = folderAt(root, path.dirname(target)).read("Cargo.lock");
  const own = lockfile
    .split("[[package]]")
    .filter((entry) => !/^source = /m.test(entry))
    .map((entry) => /^name = "(.+)"/m.exec(entry)?.[1]);

  const prune = (folder: string, depth: number): void => {
    for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
      const file = path.join(folder, entry.name);
      if (KEPT.has(entry.name)) continue;
      if (entry.isDirectory() && BY_PACKAGE.has(entry.name)) {
        for (const name of fs.readdirSync(file))
          if (own.includes(name.replace(/-[0-9a-f]{16}$/, ""))) remove(path.join(file, name));
      } else if (entry.isDirectory() && depth < PROFILE_DEPTH) {
        prune(file, depth + 1);
        if (fs.readdirSync(file).length === 0) remove(file);
      } else remove(file);
    }
  };
  prune(top, 0);
}
