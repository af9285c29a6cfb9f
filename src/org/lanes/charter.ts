// What a lane's role may change.
import type { Roles } from "../../contracts/roles.ts";
import { outOfScope } from "../../evidence/scope.ts";
import { UserError } from "../../system/errors.ts";
import { oneLine, some } from "../../system/text.ts";
import { listRoles, requireRole, scopeOf } from "../registry.ts";
import { archiveOf, handoverOf } from "./handover.ts";
import { charterOf } from "./init.ts";
import { claimedBy, type Lane } from "./lane.ts";

const MEMORY = { folder: "memory-bank/", key: "@memory-bank-index" };

/** Besides its paths, a role has its own handover, and the memory bank if the lane holds its key or `names` has it. */
export function requireCharter(
  roles: Roles,
  lane: Lane,
  files: readonly string[],
  names: readonly string[] = [],
): void {
  const role = requireRole(roles, lane.role);
  const pagesOf = ({ name }: { name: string }): string[] => [handoverOf(name), archiveOf(name)];
  const [own, handovers] = [pagesOf(role), new Set(listRoles(roles).flatMap(pagesOf))];
  const remembers = [...names, ...claimedBy(lane)].includes(MEMORY.key);
  const owns = role.kind === "manager" ? (role.owns ?? []) : role.owns;
  const scope = scopeOf(remembers && owns ? { ...role, owns: [...owns, MEMORY.folder] } : role);
  const outside = new Set(outOfScope(files, [scope]));
  const strays = files.filter((file) => (handovers.has(file) ? !own.includes(file) : outside.has(file)));
  if (strays.length === 0) return;
  throw new UserError(
    `The charter of ${role.name} does not cover ${some(strays.map(oneLine))}.`,
    `See ${charterOf(role.name)}. If the task needs more, the person in charge can change [roles.${role.name}] in csa.toml.`,
    1,
  );
}
