// Who may dispatch what. Pure.

import type { Config } from "../contracts/config.ts";
import type { Roles } from "../contracts/roles.ts";
import type { Task } from "../contracts/task.ts";
import { UserError } from "../system/errors.ts";
import { some } from "../system/text.ts";
import { findRole, heightOf, listRoles, type Role, superiorOf } from "./registry.ts";

/** Layer 1 and Layer 2. */
const PLAIN_DEPTH = 2;

/** Its direct reports, those in its `may_dispatch`, and the shared roles. */
export function dispatchTargets(roles: Roles, from: Role): string[] {
  if (from.kind === "leaf") return [];
  const granted = from.may_dispatch.map((name) => findRole(roles, name)?.name);
  return listRoles(roles)
    .filter((to) => to.shared || granted.includes(to.name) || superiorOf(roles, to)?.name === from.name)
    .map(({ name }) => name);
}

export function isLeaf({ config, role }: Task): boolean {
  return role !== undefined && config.roles[role.name]?.kind === "leaf";
}

/** `to` is absent for a child with no role, and `writes` is whether such a child could change files. */
export function requireAuthority(roles: Roles, from: Role, to: Role | undefined, writes: boolean): void {
  if (from.kind === "leaf")
    throw new UserError(`The role ${from.name} is a leaf, which cannot dispatch.`, "Do this part yourself.");
  const targets = dispatchTargets(roles, from);
  const fix =
    targets.length > 0
      ? `Pass --role with one of ${some(targets, 30)}.`
      : "It has no role to dispatch to. Report what is needed.";
  if (to && !targets.includes(to.name))
    throw new UserError(`The role ${from.name} may not dispatch to ${to.name}.`, fix);
  if (!to && writes && from.kind === "manager")
    throw new UserError(`The role ${from.name} is a manager, so a child of it has a role or is --read-only.`, fix);
}

/** `starter` is absent for an agent that has no role. */
export function requireBatchRight(roles: Roles, starter: string | undefined): void {
  const holders = Object.keys(roles).filter((name) => roles[name]?.batch);
  if (holders.length === 0 || (starter !== undefined && holders.includes(starter))) return;
  throw new UserError(
    `Only ${some(holders)} may start a batch, and ${starter ?? "an agent with no role"} may not.`,
    `Dispatch single tasks, or leave the batch to ${holders[0]}.`,
  );
}

/** The deepest that a session of this role may be. Unless `max_depth` is set, no tier is too deep to call a shared role. */
export function depthLimit({ run, roles }: Config, role?: string): number {
  const shared = role !== undefined && findRole(roles, role)?.shared;
  return run.max_depth ?? Math.max(PLAIN_DEPTH, heightOf(roles) + 1) + (shared ? 1 : 0);
}
