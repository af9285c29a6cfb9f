// Who the roles are, whom they answer to and what they may change. Pure, and safe on a registry that has faults.
import { posix } from "node:path";
import type { Scope } from "../contracts/packet/types.ts";
import type { RoleSettings, Roles } from "../contracts/roles.ts";
import { UserError } from "../system/errors.ts";
import { head, oneLine, some } from "../system/text.ts";

export interface Role extends RoleSettings {
  /** As its table spells it. */
  name: string;
  done_when: string[];
}

interface Index {
  all: Role[];
  byName: Map<string, Role>;
}

const DATED = "[01][0-9]/[0-3][0-9]/**";

const indexes = new WeakMap<Roles, Index>();

export function listRoles(roles: Roles): Role[] {
  return indexOf(roles).all;
}

/** By its name or an alias, in any letter case. */
export function findRole(roles: Roles, name: string): Role | undefined {
  return indexOf(roles).byName.get(folded(name));
}

/** The form in which two names are compared. */
export function folded(name: string): string {
  return name.normalize().trim().replace(/\s+/g, " ").toLowerCase();
}

export function requireRole(roles: Roles, name: string): Role {
  const role = findRole(roles, name);
  if (role) return role;
  const names = Object.keys(roles);
  throw new UserError(
    `There is no role "${head(oneLine(name), 80)}".`,
    names.length > 0
      ? `Use one of ${some(names, 30)}.`
      : "No roles are defined. Add [roles.NAME] to csa.toml, as docs/organisation.md shows.",
  );
}

export function superiorOf(roles: Roles, { reports_to }: Role): Role | undefined {
  return reports_to === undefined ? undefined : findRole(roles, reports_to);
}

/** Nearest first. In a cycle it stops before it would repeat one, and so may end with the role itself. */
export function superiorsOf(roles: Roles, role: Role): Role[] {
  const chain = new Set<Role>();
  for (let next = superiorOf(roles, role); next && !chain.has(next); next = superiorOf(roles, next)) chain.add(next);
  return [...chain];
}

export function reportsOf(roles: Roles, { name }: Role): Role[] {
  return listRoles(roles).filter((other) => superiorOf(roles, other)?.name === name);
}

/** The number of levels, which is 0 with no roles. */
export function heightOf(roles: Roles): number {
  return listRoles(roles).reduce((most, role) => Math.max(most, superiorsOf(roles, role).length + 1), 0);
}

/** What the role itself may change. */
export function scopeOf({ kind, owns, forbidden, writes, read_only }: Role): Scope {
  if (!read_only && owns === undefined && kind !== "manager") return { allow: [], forbid: forbidden, prose: [] };
  const allow = read_only ? [] : [...(owns ?? []), ...writes.map((folder) => `${folder}/${DATED}`)];
  // An empty allow list would allow everything.
  return { allow, forbid: allow.length > 0 ? forbidden : ["**"], prose: [] };
}

function indexOf(roles: Roles): Index {
  const known = indexes.get(roles);
  if (known) return known;
  const all = Object.entries(roles).map(([name, settings]) => ({
    ...settings,
    name,
    done_when: [settings.done_when].flat(),
    reads: settings.reads.map(addressOf),
    writes: settings.writes.map(addressOf),
  }));
  const aliased = all.flatMap((role) => role.aliases.map((alias) => [folded(alias), role] as const));
  const index = { all, byName: new Map([...aliased, ...all.map((role) => [folded(role.name), role] as const)]) };
  indexes.set(roles, index);
  return index;
}

/** The folder that an entry of a role's `reads` or `writes` means: `./notes/`, `notes/**` and `notes/MM/DD/` are `notes`. */
function addressOf(written: string): string {
  return posix.normalize(written.trim()).replace(/(\/MM\/DD)?(\/\*\*)?\/?$/, "");
}
