import fs from "node:fs";
import path from "node:path";
import { isWithin, list, lstat, makeFolder, realPath, remove } from "../system/files.ts";

/**
 * Copies a file or folder of the caller's into a workspace, as plain files, since a link would let writes through.
 * It never writes through a link that the workspace holds, which could lead anywhere.
 */
export function copyInto(root: string, target: string, source: string, which: "all" | "missing"): void {
  const destination = path.join(root, target);
  const stats = fs.statSync(source, { throwIfNoEntry: false });
  if (!stats || !isWithin(root, realPath(path.dirname(destination)))) return;
  if (stats.isDirectory()) {
    for (const name of list(source)) copyInto(root, path.join(target, name), path.join(source, name), which);
  } else if (stats.isFile() && (which === "all" ? !isCopy(destination, source) : !lstat(destination))) {
    // Only if it differs, since among the dependencies writing it again would count as an edit.
    if (!makeFolder(path.dirname(destination))) return;
    remove(destination);
    fs.copyFileSync(source, destination);
  }
}

export function isCopy(file: string, source: string): boolean {
  const [stats, { size, mode } = {}] = [lstat(file), lstat(realPath(source))];
  return (
    stats !== undefined &&
    stats.size === size &&
    stats.mode === mode &&
    fs.readFileSync(file).equals(fs.readFileSync(source))
  );
}
