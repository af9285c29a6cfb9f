// Who holds what. A claim that looks abandoned is only flagged: whether its holder is gone is for a person to say.
import { lstat } from "../../system/files.ts";
import { type Claim, claimPath, readClaims, subjectsOf } from "./claims.ts";
import { isReserved, isRoleKey } from "./keys.ts";
import { claimedBy, lanesAmong, lanesAreOn } from "./lane.ts";
import { isInUse } from "./token.ts";

const MINUTE = 60_000;
const STALE_HOURS = 8;

interface ClaimJson {
  key: string;
  paths: string[];
  /** Null, as are the next three, while there is no owner file. */
  lane: string | null;
  role: string | null;
  task: string | null;
  status: string | null;
  since: string;
  stale: boolean;
  stale_reason: string | null;
}

export interface LanesJson {
  enabled: boolean;
  lanes: { lane: string; role: string; task: string; status: string; files: string[]; stale: boolean }[];
  claims: ClaimJson[];
}

export function laneStatus(root: string): LanesJson {
  const held = readClaims(root);
  const byRole = new Map(lanesAmong(held).map((lane) => [lane.key, lane]));
  const since = new Map(held.map((claim) => [claim, timeOf(root, claim)]));
  const latest = new Map<string | undefined, number>();
  for (const [{ owner }, time] of since) latest.set(owner?.id, Math.max(time, latest.get(owner?.id) ?? 0));

  const whyStale = ({ key, owner }: Claim, time: number): string | undefined => {
    const age = Date.now() - (owner && isRoleKey(key) ? (latest.get(owner.id) ?? time) : time);
    if (isInUse(root, key)) return undefined;
    if (!owner) return age > MINUTE ? "it names no owner" : undefined;
    if (isReserved(key) && !isRoleKey(key) && age > 10 * MINUTE) return "a token is meant for seconds";
    return age > STALE_HOURS * 60 * MINUTE ? `older than ${STALE_HOURS} hours` : undefined;
  };
  const claims = [...since].map(([claim, time]): ClaimJson => {
    const { id = null, role = null, task = null, status = null } = byRole.get(claim.key) ?? claim.owner ?? {};
    const why = whyStale(claim, time) ?? null;
    const age = { since: new Date(time).toISOString(), stale: why !== null, stale_reason: why };
    return { key: claim.key, paths: subjectsOf(claim), lane: id, role, task, status, ...age };
  });
  const lanes = [...byRole.values()].map((lane) => {
    const { id, key, role, task, status } = lane;
    const stale = claims.some((claim) => claim.key === key && claim.stale);
    return { lane: id, role, task, status, files: claimedBy(lane), stale };
  });
  return { enabled: lanesAreOn(root), lanes, claims };
}

/** The time that its owner gives, or else that of its folder. */
function timeOf(root: string, { key, owner }: Claim): number {
  const stated = /^\d{4}-\d\d-\d\d/.test(owner?.time ?? "") ? Date.parse(owner?.time ?? "") : 0;
  return stated || (lstat(claimPath(root, key))?.mtimeMs ?? Date.now());
}
