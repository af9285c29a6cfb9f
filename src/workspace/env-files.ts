// The caller's `.env` files, which are hidden. A workspace has its own copy of those that are tracked, or listed in `copy`.
import fs from "node:fs";
import path from "node:path";
import { canAccess } from "../system/files.ts";
import type { Repository } from "./repository.ts";

const NAME = /^\.env(rc|\..+)?$/;
const NO_PROJECT = /^(\.git|node_modules|\.?venv|vendor|target)$/;
/** As deep as a monorepo keeps its projects. Every program that starts would wait for a walk over all the files. */
const DEPTH = 2;

const belowRoot = new WeakMap<Repository, string[]>();

/** The folders below the root are searched once for each dispatch. */
export function envFiles(repository: Repository): string[] {
  const below = belowRoot.get(repository) ?? search(repository.root, DEPTH);
  belowRoot.set(repository, below);
  return [...new Set([...search(repository.root, 0), ...below])];
}

function search(folder: string, depth: number): string[] {
  if (!canAccess(folder, fs.constants.R_OK | fs.constants.X_OK)) return [];
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.isFile()) return NAME.test(entry.name) ? path.join(folder, entry.name) : [];
    const enters = depth > 0 && entry.isDirectory() && !NO_PROJECT.test(entry.name);
    return enters ? search(path.join(folder, entry.name), depth - 1) : [];
  });
}
