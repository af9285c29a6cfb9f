// Locks between processes. A lock is a folder with one file, named after its holder. Renaming a folder
// succeeds only onto an empty one, and a dead holder's file is removed by name, so two takers cannot both win.
import fs from "node:fs";
import path from "node:path";
import { hasCode } from "./errors.ts";
import { list, readText, write } from "./files.ts";
import { isAlive, ownIdentity } from "./identity.ts";
import { statePath } from "./state.ts";
import { until } from "./until.ts";

/** Safe to call twice. */
export type Release = () => void;

let taken = 0;

export function tryLock(name: string, note = ""): Release | undefined {
  const folder = statePath("locks", name);
  for (const holder of list(folder)) {
    if (lives(holder)) return undefined;
    fs.rmSync(path.join(folder, holder), { force: true });
  }
  const { pid, started } = ownIdentity();
  const holder = `${pid}_${started}_${taken++}`;
  const draft = statePath("locks", `.${holder}`);
  write(path.join(draft, holder), note);
  try {
    fs.renameSync(draft, folder);
  } catch (error) {
    fs.rmSync(draft, { recursive: true });
    if (hasCode(error, "ENOTEMPTY", "EEXIST")) return undefined;
    throw error;
  }
  return () => {
    fs.rmSync(path.join(folder, holder), { force: true });
    try {
      fs.rmdirSync(folder);
    } catch {
      // The next holder has moved in already.
    }
  };
}

/** Waits for whichever of these locks is free first. */
export async function lock(names: readonly string[], signal?: AbortSignal): Promise<Release> {
  const take = (): Release | undefined => {
    signal?.throwIfAborted();
    for (const name of names) {
      const release = tryLock(name);
      if (release) return release;
    }
    return undefined;
  };
  return take() ?? untilLocksChange(take, signal);
}

export async function withLock<T>(
  names: readonly string[],
  signal: AbortSignal | undefined,
  action: () => Promise<T>,
): Promise<T> {
  const release = await lock(names, signal);
  try {
    return await action();
  } finally {
    release();
  }
}

/** The locks that let this many holders in at once. */
export function slots(kind: string, amount: number): string[] {
  return Array.from({ length: amount }, (_, index) => `${kind}-${index}`);
}

export function untilLocksChange<T>(
  ask: () => T | undefined | Promise<T | undefined>,
  signal?: AbortSignal,
): Promise<T> {
  return until(statePath("locks"), ask, signal);
}

/** What a living holder wrote when it took the lock. */
export function lockNote(name: string): string | undefined {
  const holder = list(statePath("locks", name)).find(lives);
  return holder && readText(statePath("locks", name, holder));
}

/** The locks with this prefix whose holders died, without the prefix. */
export function abandonedLocks(prefix: string): string[] {
  return list(statePath("locks"))
    .filter((name) => name.startsWith(prefix) && list(statePath("locks", name)).some((holder) => !lives(holder)))
    .map((name) => name.slice(prefix.length));
}

function lives(holder: string): boolean {
  const [pid, started = ""] = holder.split("_");
  return isAlive({ pid: Number(pid), started });
}
