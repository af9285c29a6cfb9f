import path from "node:path";
import { isWithin, lstat, untrustedText } from "../system/files.ts";

/** A folder of a checkout, whose files an agent may have written. */
export interface Folder {
  /** Relative to the root, which is `.`. */
  path: string;
  has(name: string): boolean;
  /** Empty if there is no such file. */
  read(name: string): string;
}

const MAX_LOCKFILE_BYTES = 200 * 1024 * 1024;

export function folderAt(root: string, folder: string): Folder {
  return {
    path: folder,
    has: (name) => lstat(path.join(root, folder, name)) !== undefined,
    read: (name) => untrustedText(path.join(root, folder, name), MAX_LOCKFILE_BYTES) ?? "",
  };
}

/** Whether the path is the folder or lies below it. Both are relative to the root. */
export function isBelow(folder: string, file: string): boolean {
  return folder === "." || isWithin(folder, file);
}
