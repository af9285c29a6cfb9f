// What can be wrong in the `[roles]` table. Pure.
import type { Config } from "../contracts/config.ts";
import type { Roles } from "../contracts/roles.ts";
import { UserError } from "../system/errors.ts";
import { group } from "../system/group.ts";
import { oneLine } from "../system/text.ts";
import { findRole, folded, listRoles, type Role, superiorsOf } from "./registry.ts";

/** A name is also that of a folder, a lock and a cell of the board. */
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u;

export function registryProblems(roles: Roles): string[] {
  const all = listRoles(roles);
  return [...all.flatMap((role) => ownProblems(roles, role)), ...clashes(all), ...cycles(roles, all)].map(oneLine);
}

/** Nothing acts on a registry with a fault, as a misspelt name would silently route work to nobody. */
export function requireSoundRegistry(roles: Roles): void {
  const [first] = registryProblems(roles);
  if (first) throw new UserError(first, "Correct the config. `csa role check` lists every problem.");
}

/** A note, if the role has a tier that means nothing. */
export function ignoredTier({ tiers }: Config, { name, tier }: Role): string[] {
  return tier && Object.keys(tiers).length === 0 ? [`The tier of ${name} is ignored, as no tiers are configured.`] : [];
}

function ownProblems(roles: Roles, role: Role): string[] {
  const { name, kind, reports_to, may_dispatch } = role;
  const problems: string[] = [];
  if (!NAME.test(name))
    problems.push(
      `The role name "${name}" must be up to 64 letters, digits, ".", "-" or "_". An alias may have spaces.`,
    );
  for (const [key, named] of Object.entries({ reports_to: reports_to ? [reports_to] : [], may_dispatch })) {
    for (const unknown of named.filter((other) => !findRole(roles, other)))
      problems.push(`roles.${name}.${key} names "${unknown}", which is no role.`);
  }
  if (kind === "leaf" && (may_dispatch.length > 0 || role.batch))
    problems.push(`roles.${name} has ${role.batch ? "batch" : "may_dispatch"}, but a leaf cannot dispatch.`);
  if (role.read_only && (role.owns?.length || role.writes.length > 0))
    problems.push(`roles.${name} has ${role.owns?.length ? "owns" : "writes"}, but is read_only.`);
  return problems;
}

function clashes(all: Role[]): string[] {
  const uses = all.flatMap(({ name, aliases }) => [name, ...aliases].map((spelling) => ({ spelling, name })));
  return [...group(uses.map((use) => [folded(use.spelling), use])).values()].flatMap((alike) => {
    const names = [...new Set(alike.map(({ name }) => name))];
    return names.length > 1
      ? `The name or alias "${alike[0]?.spelling}" clashes: it means ${names.join(" and ")}.`
      : [];
  });
}

function cycles(roles: Roles, all: Role[]): string[] {
  const told = new Set<string>();
  return all.flatMap((role) => {
    if (told.has(role.name)) return [];
    const chain = superiorsOf(roles, role).map(({ name }) => name);
    if (chain.at(-1) !== role.name) return [];
    for (const name of chain) told.add(name);
    return `reports_to forms a cycle: ${[role.name, ...chain].join(" -> ")}.`;
  });
}
