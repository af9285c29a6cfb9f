// What a role adds to a session's terms. It only ever narrows them.

import type { Criterion, Packet, Reading } from "../../contracts/packet/types.ts";
import type { Kind } from "../../contracts/task.ts";
import { type Role, requireRole, scopeOf } from "../../org/registry.ts";
import { findResources } from "../../org/resources.ts";
import { UserError } from "../../system/errors.ts";
import type { Terms } from "../admit.ts";
import { type Order, packetOf } from "../order.ts";

/** A batch or a pull request hands its role to the runs under it, and a review or a debate changes no file. */
const BOUND: Kind[] = ["run", "plan", "check"];

export function bindRole(order: Order, kind: Kind, terms: Terms): Terms {
  if (!order.role) return terms;
  const role = requireRole(order.config.roles, order.role.name);
  // Files that no agent could be given are refused before one is started.
  findResources(order.repository, role);
  if (role.read_only && order.request.kind === "review" && order.request.fix && !order.named)
    throw new UserError(`The role ${role.name} is read-only, and cannot fix what it finds.`, "Leave out --fix.");
  if (!BOUND.includes(kind)) return { ...terms, role: order.role };

  // A helper does only part of the role's packet, and a plan none of it yet.
  const added = order.role.helper || kind === "plan" ? [] : conditionsOf(order, role).doneWhen;
  // Children inherit their parent's scopes, and a manager's are not bound by its paths.
  const manages = role.kind === "manager" && !order.role.helper;
  return {
    ...terms,
    role: { ...order.role, doneWhen: added.map(({ text }) => text), ...(manages && { ownScope: scopeOf(role) }) },
    inheritedScopes: [...terms.inheritedScopes, ...(manages ? [] : [scopeOf(role)])],
    doneWhen: doneWhenWith(terms, added),
    readOnly: terms.readOnly || role.read_only,
  };
}

/** Tasks in other roles are bound as the role's children would be, and its `done_when` holds for their work together. */
export function bindBatch(order: Order, tasks: { order: Order }[], terms: Terms): Terms {
  const name = order.role?.name;
  if (!name || tasks.every((task) => task.order.role?.name === name)) return terms;
  const role = requireRole(order.config.roles, name);
  const binds = role.kind !== "manager" || role.read_only;
  // A batch has no report or session folder of its own.
  const added = conditionsOf(order, role).doneWhen.filter(
    ({ kind, text }) => kind !== "report" && !text.includes("CSA_SESSION_DIR"),
  );
  return {
    ...terms,
    inheritedScopes: [...terms.inheritedScopes, ...(binds ? [scopeOf(role)] : [])],
    doneWhen: doneWhenWith(terms, added),
  };
}

/** For `--dry-run`. */
export function roleReadings(order: Order): Reading[] {
  if (!order.role) return [];
  const role = requireRole(order.config.roles, order.role.name);
  const { allow, forbid } = scopeOf(role);
  const who = `the role ${role.name}${role.kind === "manager" ? " itself" : ""}`;
  const paths = (as: "allow" | "forbid", patterns: string[], meaning: string): Reading[] =>
    patterns.length > 0 ? [{ section: "scope", as, text: patterns.join(", "), meaning }] : [];
  return [
    ...paths("allow", allow, `${who} may change nothing else`),
    ...paths("forbid", forbid, `${who} may ${forbid.includes("**") ? "change no file" : "not change these"}`),
    ...(order.role.helper ? [] : conditionsOf(order, role).readings),
  ];
}

function doneWhenWith({ doneWhen }: Terms, added: Criterion[]): Criterion[] {
  return [...doneWhen, ...added.filter(({ text }) => !doneWhen.some((stated) => stated.text === text))];
}

/** The role's `done_when`, read as the flag of that name is. */
function conditionsOf(order: Order, role: Role): Packet {
  return packetOf({ ...order, request: { kind: "run", cwd: order.request.cwd, doneWhen: role.done_when } }, role.name);
}
