import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { lstat, readText, realPath, remove, walk, writeWhole } from "../system/files.ts";
import type { Workspace } from "./pool.ts";

/** What setup left in a workspace. Paths are relative to its root. */
export interface Install {
  /** Stands for the setup commands, manifests and lockfiles. */
  key: string;
  /** The folders of its projects. */
  projects: string[];
  /** Kept from one use to the next, while their fingerprint holds. */
  dependencies: string[];
  /** Absent until setup is over. */
  fingerprint?: string;
  /** Cargo's, which are kept in part. */
  targets: string[];
  /** The project's own files and folders of which the dependencies hold a copy. */
  sources: string[];
  sourcesKey: string;
  /** Stands for all the files that it last ran on. */
  filesKey?: string;
  /** The commit that has those. */
  commit?: string;
  /** What else it made, which may depend on the source and so cannot be kept. */
  generated: string[];
  /** The files among that which git does not ignore. */
  unignored: string[];
  /** What the project's scripts write among the dependencies. Absent until they have run apart from the install. */
  scripted?: string[];
}

/** Tools write these at the top of the dependencies as they run. */
const SCRATCH = new Set([".cache", ".vite", ".vite-temp", ".vitest", ".tmp"]);
/** Package managers note in these when they last looked, whenever they run a script. */
const BOOKKEEPING = /\/(\.pnpm-workspace-state[^/]*\.json|\.yarn\/install-state\.gz)$/;

export function readInstall({ slot }: Pick<Workspace, "slot">): Install | undefined {
  const text = readText(path.join(slot, "setup.json"));
  return text === undefined ? undefined : JSON.parse(text);
}

export function writeInstall({ slot }: Workspace, install: Install | undefined): void {
  if (install) writeWhole(path.join(slot, "setup.json"), JSON.stringify(install));
  else fs.rmSync(path.join(slot, "setup.json"), { force: true });
}

/** Changes when an agent or a check has altered the dependencies. */
export function fingerprint(workspace: Workspace, dependencies: readonly string[]): string {
  const hash = createHash("sha256");
  for (const file of filesAmong(workspace, dependencies)) {
    // Unlike the time of the last edit, the time of the last change cannot be set back.
    const stats = lstat(file);
    hash.update(`${file}\0${stats?.size}\0${stats?.ctimeMs}\0`);
  }
  return hash.digest("hex");
}

export function writtenSince(workspace: Workspace, dependencies: readonly string[], time: number): string[] {
  const written = [...filesAmong(workspace, dependencies)].filter((file) => (lstat(file)?.ctimeMs ?? 0) >= time);
  return written.map((file) => path.relative(workspace.root, file));
}

/** Their scratch folders are emptied on the way. */
export function* filesAmong({ root }: Workspace, dependencies: readonly string[]): Generator<string> {
  for (const top of dependencies.map((name) => path.join(root, name))) {
    const enter = (folder: string): boolean => {
      const name = path.basename(folder);
      const scratch = name === "__pycache__" || (SCRATCH.has(name) && path.dirname(folder) === top);
      if (scratch) remove(folder);
      return !scratch;
    };
    for (const file of realPath(top) === top && lstat(top)?.isDirectory() ? walk(top, enter) : [top])
      if (!BOOKKEEPING.test(file)) yield file;
  }
}
