import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { lstat, readText, remove, walk, writeWhole } from "../system/files.ts";
import type { Workspace } from "./pool.ts";

/** What setup left in a workspace. Paths are relative to its root. */
export interface Install {
  /** Stands for the setup commands, manifests and lockfiles. */
  key: string;
  /** Kept from one use to the next. */
  dependencies: string[];
  fingerprint: string;
  /** Whether it also made files that may depend on the source, and so cannot be kept. */
  generates: boolean;
  /** Those of them that git does not ignore. */
  unignored: string[];
}

/** Tools write these among the dependencies as they run. */
const SCRATCH = new Set([".cache", ".vite", ".vite-temp", ".vitest", ".tmp", "__pycache__"]);
/** Compilers keep these up to date themselves. */
export const COMPILER_CACHE = "target";

export function readInstall({ slot }: Workspace): Install | undefined {
  const text = readText(path.join(slot, "install.json"));
  return text === undefined ? undefined : JSON.parse(text);
}

export function writeInstall({ slot }: Workspace, install: Install | undefined): void {
  if (install) writeWhole(path.join(slot, "install.json"), JSON.stringify(install));
  else fs.rmSync(path.join(slot, "install.json"), { force: true });
}

/** Changes when an agent or a check has altered the dependencies. Their scratch folders are emptied on the way. */
export function fingerprint({ root }: Workspace, dependencies: readonly string[]): string {
  const hash = createHash("sha256");
  for (const top of dependencies.map((name) => path.join(root, name))) {
    if (path.basename(top) === COMPILER_CACHE) continue;
    const enter = (folder: string): boolean => {
      const name = path.basename(folder);
      const scratch = SCRATCH.has(name) && (name === "__pycache__" || path.dirname(folder) === top);
      if (scratch) remove(folder);
      return !scratch;
    };
    for (const file of lstat(top)?.isDirectory() ? walk(top, enter) : [top]) {
      const stats = lstat(file);
      hash.update(`${file}\0${stats?.size}\0${stats?.mtimeMs}\0${stats?.mode}\0`);
    }
  }
  return hash.digest("hex");
}
