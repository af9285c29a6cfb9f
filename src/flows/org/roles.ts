import path from "node:path";
import type { RoleDetails, RoleJson } from "../../contracts/org-request.ts";
import { dispatchTargets } from "../../org/authority.ts";
import { type Document, documentsOf } from "../../org/documents.ts";
import { listRoles, type Role, reportsOf, requireRole, superiorOf } from "../../org/registry.ts";
import { findResources } from "../../org/resources.ts";
import { countUnread } from "../../org/signals.ts";
import { objectId } from "../../system/git.ts";
import { userCaller } from "../../workspace/caller.ts";
import { withView } from "../../workspace/move.ts";
import type { Desk } from "./answer.ts";

export async function describeRoles(desk: Desk): Promise<RoleJson[]> {
  const all = listRoles(desk.config.roles);
  const documents = await documentsOfEach(desk, all);
  return all.map((role, index) => summary(desk, role, documents[index]));
}

export async function describeRole(desk: Desk, name: string): Promise<RoleDetails> {
  const { repository, config } = desk;
  const role = requireRole(config.roles, name);
  const { charter, others, handover } = findResources(repository, role);
  const [documents = []] = await documentsOfEach(desk, [role]);
  return {
    ...summary(desk, role, documents),
    resources: [charter ?? [], others, handover ?? []].flat().map(({ file }) => path.relative(repository.root, file)),
    documents: documents.map((document) => ({ path: document.path, state: document.state })),
  };
}

/** In the caller's files as they are, which is where a session dispatched now would find them. */
async function documentsOfEach({ repository, office, asker }: Desk, roles: Role[]): Promise<Document[][]> {
  if (roles.every(({ reads }) => reads.length === 0)) return [];
  // Before the first commit no session can start, and so nothing is waiting for one.
  if (!(await objectId(repository, "HEAD"))) return [];
  const tree = await withView(asker?.caller ?? userCaller(repository), (view) => view.tree);
  return Promise.all(roles.map((role) => documentsOf(repository, tree, office, role)));
}

function summary({ config: { roles }, office }: Desk, role: Role, documents: Document[] = []): RoleJson {
  const { name, ...settings } = role;
  return {
    name,
    ...settings,
    reports_to: superiorOf(roles, role)?.name ?? null,
    reports: reportsOf(roles, role).map((report) => report.name),
    dispatches_to: dispatchTargets(roles, role),
    unread_signals: countUnread(office, name),
    unread_documents: documents.filter(({ state }) => state === "unread").length,
  };
}
