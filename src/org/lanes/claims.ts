// A claim is a folder in `handover/locks.d`. Whoever's `mkdir` succeeds holds it, whatever is written in it later.
import fs from "node:fs";
import path from "node:path";
import { foldersOf } from "../../contracts/paths.ts";
import { hasCode } from "../../system/errors.ts";
import { list, lstat, remove, untrustedText, writeWhole } from "../../system/files.ts";
import { group } from "../../system/group.ts";
import { oneLine, some } from "../../system/text.ts";
import { keyOf } from "./keys.ts";
import { describeOwner, formatOwner, type Owner, parseOwner } from "./owner.ts";

export const LOCKS = "handover/locks.d";

const MAX_FILE_BYTES = 1024 * 1024;

export interface Claim {
  key: string;
  owner?: Owner;
  /** What was claimed, as a key cannot be read backwards. Absent where another tool made the claim. */
  subjects?: string[];
}

/** A claim in the way of a path or name. */
export interface Obstacle {
  subject: string;
  claim: Claim;
}

export function claimPath(root: string, ...parts: string[]): string {
  return path.join(root, LOCKS, ...parts);
}

export function readClaimFile(root: string, key: string, name: string): string | undefined {
  try {
    return untrustedText(claimPath(root, key, name), MAX_FILE_BYTES);
  } catch (error) {
    // Released between the look and the read.
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}

export function readClaim(root: string, key: string): Claim | undefined {
  if (!lstat(claimPath(root, key))?.isDirectory()) return undefined;
  const owner = parseOwner(readClaimFile(root, key, "owner") ?? "");
  return { key, owner, subjects: readClaimFile(root, key, "paths")?.split("\0") };
}

export function readClaims(root: string): Claim[] {
  return list(claimPath(root)).flatMap((key) => readClaim(root, key) ?? []);
}

/** False if it is someone's already. */
export function take(root: string, key: string): boolean {
  try {
    fs.mkdirSync(claimPath(root, key));
    return true;
  } catch (error) {
    if (hasCode(error, "EEXIST")) return false;
    throw error;
  }
}

export function writeClaim(root: string, { key, owner, subjects }: Claim): void {
  if (subjects) writeWhole(claimPath(root, key, "paths"), subjects.join("\0"));
  if (owner) writeWhole(claimPath(root, key, "owner"), formatOwner(owner));
}

export function drop(root: string, key: string): void {
  remove(claimPath(root, key));
}

/** Takes all of them or none. Those that the owner has already are brought up to date. */
export function claimAll(root: string, subjects: readonly string[], owner: Owner): Obstacle[] {
  const seen = obstacles(root, subjects, owner.id);
  if (seen.length > 0) return seen;
  const taken: string[] = [];
  const held: string[] = [];
  let whole = false;
  try {
    for (const subject of subjects) {
      const key = keyOf(subject);
      if (take(root, key)) {
        taken.push(key);
        writeClaim(root, { key, owner, subjects: [subject] });
        continue;
      }
      const claim = readClaim(root, key) ?? { key };
      if (claim.owner?.id !== owner.id) return [{ subject, claim }];
      held.push(subject);
    }
    whole = true;
  } finally {
    if (!whole) for (const key of taken) drop(root, key);
  }
  for (const subject of held) {
    const key = keyOf(subject);
    writeClaim(root, { key, owner, subjects: [...new Set(readClaim(root, key)?.subjects).add(subject)] });
  }
  return [];
}

/** The claims of all but this lane on these paths. One that another tool made on a folder covers what is in it. */
export function obstacles(root: string, subjects: readonly string[], lane?: string): Obstacle[] {
  return subjects.flatMap((subject) => {
    const claim = [subject, ...foldersOf(subject)]
      .map((covering) => readClaim(root, keyOf(covering)))
      .find((found) => found && (lane === undefined || found.owner?.id !== lane));
    return claim ? [{ subject, claim }] : [];
  });
}

/** One sentence for each holder. */
export function describeObstacles(found: readonly Obstacle[]): string {
  const byHolder = group(found.map(({ subject, claim }) => [describeOwner(claim.owner), oneLine(subject)]));
  return [...byHolder]
    .map(([holder, held]) => `${some(held)} ${held.length > 1 ? "are" : "is"} claimed by ${holder}.`)
    .join(" ");
}

/** For showing. Where another tool made the claim, it is a guess. */
export function subjectsOf({ key, subjects }: Claim): string[] {
  return subjects ?? [key.startsWith("@") ? key : key.replace(/(?<=[^_])__/g, "/")];
}
