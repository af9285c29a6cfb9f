import path from "node:path";
import type { RoleDetails, RoleJson } from "../../contracts/org-request.ts";
import { dispatchTargets } from "../../org/authority.ts";
import { documentsOf } from "../../org/documents.ts";
import { listRoles, type Role, reportsOf, requireRole, superiorOf } from "../../org/registry.ts";
import { findResources } from "../../org/resources.ts";
import { countUnread } from "../../org/signals.ts";
import { userCaller } from "../../workspace/caller.ts";
import { withView } from "../../workspace/move.ts";
import type { Desk } from "./answer.ts";

export function describeRoles(desk: Desk): RoleJson[] {
  return listRoles(desk.config.roles).map((role) => summary(desk, role));
}

export async function describeRole(desk: Desk, name: string): Promise<RoleDetails> {
  const { repository, config, office, asker } = desk;
  const role = requireRole(config.roles, name);
  const { charter, others, handover } = findResources(repository, role);
  const caller = asker?.caller ?? userCaller(repository);
  const documents =
    role.reads.length > 0 ? await withView(caller, ({ tree }) => documentsOf(repository, tree, office, role)) : [];
  return {
    ...summary(desk, role),
    resources: [charter ?? [], others, handover ?? []].flat().map(({ file }) => path.relative(repository.root, file)),
    documents: documents.map((document) => ({ path: document.path, state: document.state })),
  };
}

function summary({ config: { roles }, office }: Desk, role: Role): RoleJson {
  const { name, ...settings } = role;
  return {
    name,
    ...settings,
    reports_to: superiorOf(roles, role)?.name ?? null,
    reports: reportsOf(roles, role).map((report) => report.name),
    dispatches_to: dispatchTargets(roles, role),
    unread_signals: countUnread(office, name),
  };
}
