// A lane is whoever holds a role's key, together with the claims that bear its id.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../system/errors.ts";
import { lstat } from "../../system/files.ts";
import { head, oneLine, some } from "../../system/text.ts";
import { BOARD, EMPTY_BOARD, type Row, withRow } from "./board.ts";
import { type Claim, claimPath, LOCKS, readClaims, subjectsOf, writeClaim } from "./claims.ts";
import { PROTOCOL } from "./init.ts";
import { BOARD_TOKEN, isReserved, isRoleKey } from "./keys.ts";
import { requireNoLiveRows } from "./legacy.ts";
import type { Owner } from "./owner.ts";
import { openPage } from "./page.ts";
import { reclaimDeadTokens, withToken } from "./token.ts";

export type Status = "editing" | "awaiting-review";

export interface Lane extends Owner {
  status: Status;
  /** Its role's. */
  key: string;
  /** On files and names. */
  claims: Claim[];
}

/** A folder that is only called `handover` does not count. */
export function lanesAreOn(root: string): boolean {
  return [LOCKS, PROTOCOL].some((name) => lstat(path.join(root, name)));
}

export async function enterLanes(root: string): Promise<void> {
  if (!lanesAreOn(root))
    throw new UserError(
      "Lanes are off in this checkout, as no handover/ folder is set up.",
      "Work as usual, or have the person in charge run `csa lane init`.",
    );
  requireNoLiveRows(root);
  // Git ignores it, so a new clone or worktree has none.
  fs.mkdirSync(claimPath(root), { recursive: true });
  await reclaimDeadTokens(root);
}

export function lanesAmong(claims: readonly Claim[]): Lane[] {
  return claims.flatMap(({ key, owner }) => {
    if (!owner || !isRoleKey(key)) return [];
    const own = claims.filter((claim) => claim.owner?.id === owner.id && !isReserved(claim.key));
    const waits = own.length > 0 && own.every((claim) => claim.owner?.status === "awaiting-review");
    return [{ ...owner, key, claims: own, status: waits ? "awaiting-review" : "editing" }];
  });
}

export function requireLane(root: string, id: string): Lane {
  const lanes = lanesAmong(readClaims(root));
  const lane = lanes.find((each) => each.id === id);
  if (lane) return lane;
  const known = lanes.map((each) => `${each.id} (${each.role})`);
  throw new UserError(
    `There is no lane "${head(oneLine(id), 80)}" in this checkout.`,
    `${known.length > 0 ? `At work are ${some(known)}. ` : ""}\`csa lane start ROLE --task TEXT\` starts one.`,
  );
}

/** Changes a lane's claims and then its row, while no other csa command changes either. */
export async function changeLane<T>(root: string, id: string | undefined, change: () => T): Promise<T> {
  const owner = { id: id ?? "csa", role: "-", task: "csa lane", status: "editing" };
  const outcome = await withToken(root, { key: BOARD_TOKEN, owner }, () => {
    // Opened first as well, so that a board which cannot be edited stops the change.
    openPage(root, BOARD);
    const result = change();
    if (id !== undefined) updateRow(root, id);
    return result;
  });
  if ("refusal" in outcome) throw new UserError(outcome.refusal, "Nothing was changed. Try again.", 1);
  return outcome.result;
}

export function setStatus(root: string, id: string, status: Status): Promise<void> {
  return changeLane(root, id, () => {
    const { claims } = requireLane(root, id);
    for (const { key, owner } of claims) writeClaim(root, { key, owner: owner && { ...owner, status } });
  });
}

export function claimedBy({ claims }: Lane): string[] {
  return claims.flatMap(subjectsOf).sort();
}

/** Another tool's session may have claims and no role, and then its row is its own affair until they are gone. */
function updateRow(root: string, id: string): void {
  const claims = readClaims(root).filter(({ key, owner }) => owner?.id === id && key !== BOARD_TOKEN);
  const [lane] = lanesAmong(claims);
  const board = openPage(root, BOARD);
  if (lane || claims.length === 0) board.save(withRow(board.text ?? EMPTY_BOARD, id, lane && rowOf(lane)));
}

function rowOf(lane: Lane): Row {
  return { role: lane.role, session: lane.id, task: lane.task, files: claimedBy(lane).join(", "), status: lane.status };
}
