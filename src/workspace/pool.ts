// Workspaces are reused, since only the files that differ need writing and dependencies stay installed.
import fs from "node:fs";
import path from "node:path";
import { digest } from "../system/digest.ts";
import { list, readText, realPath, remove, write } from "../system/files.ts";
import type { Checkout } from "../system/git.ts";
import { tryLock } from "../system/lock.ts";
import { statePath } from "../system/state.ts";
import type { Repository } from "./repository.ts";
import type { Site } from "./site.ts";

export type Pool = "agent" | "check";

/** The files are at `root`, with a `.git` for whoever works there. The runner uses its own index, beside them. */
export interface Workspace extends Checkout {
  pool: Pool;
  /** Holds the root and what the runner knows of it. Read-only from inside. */
  slot: string;
  index: string;
  release(): void;
}

/** The caller's own shortcuts must not hide a file, or an edit to one. Many files are written on all cores. */
export const WORKSPACE_SETTINGS = [
  "core.sparseCheckout=false",
  "index.sparse=false",
  "core.untrackedCache=false",
  "core.ignoreStat=false",
  "core.trustctime=true",
  "core.checkStat=default",
  "checkout.workers=0",
  // Content that cannot be fetched stays a pointer, as it is for the caller.
  "lfs.skipDownloadErrors=true",
];

/** A free workspace, or a new one. The slots for agents and checks limit how many are ever in use. */
export function lease(site: Site, pool: Pool, preferred?: string): Workspace {
  const folder = poolFolder(site.repository, pool);
  // Each running agent may have a parent, or a session being checked, that holds a workspace too.
  const cap = site.config.run.jobs * (pool === "agent" ? 2 : 1);
  for (let index = preferred ? -1 : 0; ; index++) {
    const slot = preferred && index < 0 ? preferred : path.join(folder, `${index}`);
    const unlock = lockSlot(slot, site.session);
    if (!unlock) continue;
    fs.mkdirSync(slot, { recursive: true });
    // Left by a git that died with its supervisor.
    fs.rmSync(path.join(slot, "index.lock"), { force: true });
    const release = (): void => {
      if (Number(path.basename(slot)) >= cap && !reservedBy(slot)) remove(slot);
      unlock();
    };
    const { root, gitDir } = site.repository;
    const files = path.join(slot, "files", path.basename(root) || "root");
    return {
      pool,
      slot,
      root: files,
      gitDir,
      index: path.join(slot, "index"),
      settings: WORKSPACE_SETTINGS,
      owner: `${site.session}/git`,
      release,
    };
  }
}

/** Marks files that exist nowhere else. No other session gets the workspace, even if this one's supervisor dies. */
export function reserve(slot: string, session: string): void {
  write(path.join(slot, "reserved"), session);
}

export function unreserve(slot: string): void {
  fs.rmSync(path.join(slot, "reserved"), { force: true });
}

/** The session's workspace, if it still holds files that exist nowhere else. */
export function reservedSlot({ id, slot }: { id: string; slot?: string }): string | undefined {
  return slot && reservedBy(slot) === id ? slot : undefined;
}

export function reservedBy(slot: string): string | undefined {
  return readText(path.join(slot, "reserved"));
}

/** Deletes every workspace that is neither in use nor reserved, and says how many. */
export function removeIdleWorkspaces(): number {
  const below = (folder: string): string[] => list(folder).map((name) => path.join(folder, name));
  const slots = below(workspacesFolder()).flatMap(below).flatMap(below);
  return slots.filter((slot) => {
    const unlock = lockSlot(slot);
    if (unlock) remove(slot);
    unlock?.();
    return unlock;
  }).length;
}

export function workspacesFolder(): string {
  return realPath(statePath("workspaces"));
}

function poolFolder(repository: Repository, pool: Pool): string {
  return path.join(workspacesFolder(), digest(repository.root).slice(0, 12), pool);
}

function lockSlot(slot: string, session?: string): (() => void) | undefined {
  const free = (): boolean => [undefined, session].includes(reservedBy(slot));
  const unlock = free() ? tryLock(`workspace-${digest(slot)}`) : undefined;
  if (!unlock || free()) return unlock;
  unlock();
  return undefined;
}
