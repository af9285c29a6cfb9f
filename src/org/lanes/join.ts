// Taking a role, and taking files.
import { customAlphabet } from "nanoid";
import type { Roles } from "../../contracts/roles.ts";
import { UserError } from "../../system/errors.ts";
import type { Repository } from "../../workspace/repository.ts";
import { findRole, requireRole } from "../registry.ts";
import { BOARD } from "./board.ts";
import { requireCharter } from "./charter.ts";
import { claimAll, describeObstacles, readClaim, readClaims, take, writeClaim } from "./claims.ts";
import { handoverOf } from "./handover.ts";
import { PROTOCOL } from "./init.ts";
import { BOARD_TOKEN, isName, roleKey, roleOfKey } from "./keys.ts";
import { changeLane, requireLane } from "./lane.ts";
import { describeOwner, now, type Owner } from "./owner.ts";
import { subjectsFor } from "./subjects.ts";

const hex = customAlphabet("0123456789abcdef", 4);

export async function startLane(root: string, roles: Roles, wish: { role: string; task: string }): Promise<Owner> {
  const role = requireRole(roles, wish.role).name;
  if ([BOARD, PROTOCOL].some((page) => page.toLowerCase() === handoverOf(role).toLowerCase()))
    throw new UserError(`The handover of "${role}" would be one of the lanes' own pages.`, "Rename the role.");
  const owner = { id: `csa-${hex()}`, role, task: wish.task, status: "editing", time: now() };
  const started = await changeLane(root, owner.id, () => {
    const claims = readClaims(root);
    if (claims.some((claim) => claim.owner?.id === owner.id && claim.key !== BOARD_TOKEN)) return false;
    // Another tool may know the role by an alias.
    const rival = claims.find(({ key }) => findRole(roles, roleOfKey(key) ?? "")?.name === role);
    const key = rival?.key ?? roleKey(role);
    if (rival || !take(root, key)) {
      const holder = readClaim(root, key)?.owner;
      throw new UserError(
        `The role ${role} is held by ${describeOwner(holder)}.`,
        `Take another role. If that lane is dead, a person can run \`csa lane release ${holder?.id ?? key} --force\`.`,
        1,
      );
    }
    writeClaim(root, { key, owner });
    return true;
  });
  return started ? owner : startLane(root, roles, wish);
}

/** Returns what was claimed. Claiming a file again after the review sets it back to `editing`. */
export async function claimFor(
  repository: Repository,
  roles: Roles,
  id: string,
  typed: readonly string[],
): Promise<string[]> {
  const { root } = repository;
  const subjects = await subjectsFor(repository, typed);
  await changeLane(root, id, () => {
    const lane = requireLane(root, id);
    const files = subjects.filter((subject) => !isName(subject));
    requireCharter(roles, lane, files, subjects.filter(isName));
    const found = claimAll(root, subjects, { ...lane, status: "editing", time: now() });
    if (found.length === 0) return;
    const fix = "Nothing was claimed. Leave those files alone, and tell the person in charge.";
    throw new UserError(describeObstacles(found), fix, 1);
  });
  return subjects;
}
