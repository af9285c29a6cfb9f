// Giving claims up: a lane's own, or by force another's.
import { UserError } from "../../system/errors.ts";
import { head, oneLine, some } from "../../system/text.ts";
import type { Repository } from "../../workspace/repository.ts";
import { type Claim, describeObstacles, drop, readClaim, readClaims, subjectsOf } from "./claims.ts";
import { uncommittedFiles } from "./edits.ts";
import { archiveOf, handoverOf, updateHandover } from "./handover.ts";
import { BOARD_TOKEN, isReserved, isRoleKey, keyOf, roleOfKey } from "./keys.ts";
import { changeLane, requireLane } from "./lane.ts";
import { describeOwner, field, now } from "./owner.ts";
import { coverage, fromRoot } from "./subjects.ts";
import { isInUse } from "./token.ts";

export interface Finished {
  lane: string;
  released: string[];
  handover: string;
  /** How many of the handover's lines were moved to `archive`. */
  archived: number;
  archive: string;
}

export async function finishLane(
  repository: Repository,
  id: string,
  { note, force }: { note?: string; force?: boolean },
): Promise<Finished> {
  const { root } = repository;
  const started = requireLane(root, id);
  // From the key, which is a file name whatever its owner file says.
  const role = roleOfKey(started.key) ?? "";
  const pages = { handover: handoverOf(role), archive: archiveOf(role) };
  const work = started.claims.filter(({ key }) => !Object.values(pages).some((page) => keyOf(page) === key));
  if (!force) await requireCommitted(repository, work);
  return changeLane(root, id, () => {
    const lane = requireLane(root, id);
    const archived = updateHandover(root, role, { stamp: [id, lane.task, now()].map(field).join(" | "), note });
    const own = readClaims(root).filter(({ key, owner }) => owner?.id === id && !isInUse(root, key));
    dropAll(root, own);
    return { lane: id, released: lane.claims.flatMap(subjectsOf), ...pages, archived };
  });
}

/** Each of `typed` is a lane, key, name, path, folder or glob. With none, it is what the lane `id` has claimed. */
export async function releaseClaims(
  repository: Repository,
  typed: readonly string[],
  { id = "", force }: { id?: string; force?: boolean },
): Promise<string[]> {
  const { root } = repository;
  const all = readClaims(root);
  const words = typed.length === 0 && force ? [id] : typed;
  const named = new Set(words.flatMap((word) => claimsMeant(repository, all, word)));
  const chosen = words.length > 0 ? [...named] : requireLane(root, id).claims;
  const busy = chosen.find(({ key }) => isInUse(root, key));
  if (busy)
    throw new UserError(`${busy.key} is in use by ${describeOwner(busy.owner)}.`, "Wait for it, or stop it.", 1);
  if (!force) {
    requireOwn(chosen, id);
    await requireCommitted(repository, chosen);
  }

  for (const holder of new Set(chosen.map(({ owner }) => owner?.id))) {
    // In the meantime a claim may have passed to someone else.
    const isTheirs = ({ key, owner }: Claim): boolean =>
      key !== BOARD_TOKEN && owner?.id === holder && readClaim(root, key)?.owner?.id === holder;
    await changeLane(root, holder, () => dropAll(root, chosen.filter(isTheirs)));
  }
  return chosen.flatMap(subjectsOf);
}

function requireOwn(claims: readonly Claim[], id: string): void {
  const others = claims.filter(({ owner }) => owner?.id !== id);
  if (others.length === 0) return;
  throw new UserError(
    describeObstacles(others.flatMap((claim) => subjectsOf(claim).map((subject) => ({ claim, subject })))),
    "A lane releases its own claims with --as. Only a person releases another's, with --force.",
    1,
  );
}

function claimsMeant(repository: Repository, all: readonly Claim[], word: string): Claim[] {
  const byOwner = all.filter(({ owner }) => owner?.id === word);
  if (byOwner.length > 0) return byOwner;
  const file = fromRoot(repository, word);
  const covers = coverage(repository.root, file);
  const byPath = all.filter(
    (claim) => claim.key === keyOf(file) || (!isReserved(claim.key) && subjectsOf(claim).some(covers)),
  );
  const found = byPath.length > 0 ? byPath : all.filter(({ key }) => key === word);
  if (found.length > 0) return found;
  throw new UserError(
    `"${head(oneLine(word), 300)}" is neither a lane nor claimed.`,
    "`csa lane status` shows what is.",
    1,
  );
}

/** The role goes last, so that a lane which is cut short can still finish. */
function dropAll(root: string, claims: readonly Claim[]): void {
  for (const { key } of claims.toSorted((one, other) => Number(isRoleKey(one.key)) - Number(isRoleKey(other.key))))
    drop(root, key);
}

async function requireCommitted(repository: Repository, claims: readonly Claim[]): Promise<void> {
  const files = await uncommittedFiles(repository, claims);
  if (files.length === 0) return;
  throw new UserError(
    `Edits to ${some(files.map(oneLine))} are not committed, and without a claim another lane could overwrite them.`,
    "Run `csa lane commit`, or undo them. With --force they stay as they are, unclaimed.",
    1,
  );
}
