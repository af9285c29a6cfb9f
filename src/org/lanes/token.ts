// A token is a claim that lasts for one action. The runner's name their process in a file, so a dead one is known as such.
import fs from "node:fs";
import os from "node:os";
import { digest } from "../../system/digest.ts";
import { ifThere, list, lstat } from "../../system/files.ts";
import { isAlive, ownIdentity } from "../../system/identity.ts";
import { sweep } from "../../system/sweep.ts";
import { until } from "../../system/until.ts";
import { type Claim, claimPath, drop, readClaim, take, writeClaim } from "./claims.ts";
import { BOARD_TOKEN, GIT_TOKEN } from "./keys.ts";
import { describeOwner, now, type Owner } from "./owner.ts";

/** How long to wait for a holder that may be dead, and for one that is known to live, whose hooks may be slow. */
const PATIENCE_MS = { unknown: 10_000, alive: 600_000 };

const HOLDER = /^process_([0-9a-f]+)_(\d+)_(.+)$/;

export interface Taking {
  key: typeof GIT_TOKEN | typeof BOARD_TOKEN;
  owner: Omit<Owner, "time">;
  signal?: AbortSignal;
  /** Called once, if there is a wait. */
  waiting?: (claim: Claim) => void;
}

/** Runs the action holding the token, or says who kept it for too long. */
export async function withToken<T>(
  root: string,
  { key, owner, signal, waiting }: Taking,
  action: () => T | Promise<T>,
): Promise<{ result: T } | { refusal: string }> {
  let since: number | undefined;
  let unknownSince = Date.now();
  const attempt = async (): Promise<true | Claim | undefined> => {
    if (takeFree(root, key) || (await takeOver(root, key))) return true;
    const claim = readClaim(root, key) ?? { key };
    if (since === undefined) waiting?.(claim);
    since ??= Date.now();
    if (isInUse(root, key)) unknownSince = Date.now();
    const over = Date.now() - unknownSince > PATIENCE_MS.unknown || Date.now() - since > PATIENCE_MS.alive;
    return over ? claim : undefined;
  };
  const outcome = (await attempt()) ?? (await until(claimPath(root), attempt, signal));
  if (outcome !== true) {
    const fix = `If that holder is gone, a person can run \`csa lane release ${key} --force\`.`;
    return { refusal: `The ${key} token is held by ${describeOwner(outcome.owner)}. ${fix}` };
  }
  try {
    writeClaim(root, { key, owner: { ...owner, time: now() } });
    return { result: await action() };
  } finally {
    // A person may have released it by force, and then it can be another's by now.
    if (lstat(claimPath(root, key, ownName()))) drop(root, key);
  }
}

/** Frees the tokens whose processes have died, for tools that cannot tell. */
export async function reclaimDeadTokens(root: string): Promise<void> {
  for (const key of [GIT_TOKEN, BOARD_TOKEN]) if (await takeOver(root, key)) drop(root, key);
}

/** Marks the programs that run under the git token, so that they can be ended if they outlive its holder. */
export function tokenMark(holder = ownName()): string {
  return `token/${holder}/`;
}

/** Whether the token is known to belong to a process that still runs. */
export function isInUse(root: string, key: string): boolean {
  return holderOf(root, key)?.alive === true;
}

function takeFree(root: string, key: string): boolean {
  if (!take(root, key)) return false;
  fs.writeFileSync(claimPath(root, key, ownName()), "");
  return true;
}

/** Of several who find the same holder dead, only one can rename its file. */
async function takeOver(root: string, key: string): Promise<boolean> {
  const holder = holderOf(root, key);
  // No other tool takes the board's token, and the runner keeps it for an instant, so age is enough to go by.
  const age = Date.now() - (lstat(claimPath(root, key))?.mtimeMs ?? Date.now());
  const overdue = key === BOARD_TOKEN && age > PATIENCE_MS.unknown * 0.8;
  if (!holder && overdue) drop(root, key);
  if (!holder || (holder.alive ?? !overdue)) return false;
  const won = ifThere(() => {
    fs.renameSync(claimPath(root, key, holder.name), claimPath(root, key, ownName()));
    return true;
  });
  if (won) await sweep(tokenMark(holder.name));
  return won === true;
}

/** `alive` is absent for a process in another container or on another machine, whose pid means nothing here. */
function holderOf(root: string, key: string): { name: string; alive?: boolean } | undefined {
  const [name, place, pid, started = ""] = list(claimPath(root, key)).flatMap((file) => HOLDER.exec(file) ?? []);
  if (!name) return undefined;
  return { name, alive: place === here() ? isAlive({ pid: Number(pid), started }) : undefined };
}

function ownName(): string {
  const { pid, started } = ownIdentity();
  return `process_${here()}_${pid}_${started}`;
}

function here(): string {
  return digest([os.hostname(), ifThere(() => fs.readlinkSync("/proc/self/ns/pid"))]).slice(0, 8);
}
