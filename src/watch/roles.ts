import path from "node:path";
import { enclosingRepository } from "../client/list.ts";
import { askOrg } from "../client/org.ts";
import type { RoleJson } from "../contracts/org-request.ts";
import { countUnread } from "../org/signals.ts";
import { UserError } from "../system/errors.ts";
import { readText } from "../system/files.ts";
import { userConfigFile } from "../system/state.ts";
import { oneLine } from "../system/text.ts";

export interface Staff {
  roles: Pick<RoleJson, "name" | "kind" | "reports_to" | "unread_signals" | "unread_documents">[];
  /** Why they cannot be shown. A mistake in the config must not hide the sessions. */
  roles_problem: string | null;
}

export const NOBODY: Staff = { roles: [], roles_problem: null };

const DOCUMENTS_EVERY_MS = 30_000;

/** Gives a repository's roles at each call. The config and the documents take a supervisor, and so are seldom read. */
export function followRoles(folder: string): () => Promise<Staff> {
  const root = enclosingRepository(folder);
  let known: { config: string; at: number; count: () => Staff } | undefined;
  return async () => {
    if (root === undefined) return NOBODY;
    const config = [path.join(root, "csa.toml"), userConfigFile()].map(readText).join("\0");
    if (!config.includes("roles")) return NOBODY;
    const stale = config.includes("reads") && Date.now() - (known?.at ?? 0) > DOCUMENTS_EVERY_MS;
    if (config !== known?.config || stale) known = { config, at: Date.now(), count: await askRoles(root) };
    return known.count();
  };
}

async function askRoles(root: string): Promise<() => Staff> {
  try {
    const [roles, office] = await Promise.all([askOrg(root, { action: "roles" }), askOrg(root, { action: "office" })]);
    return () => ({
      ...NOBODY,
      roles: roles.map(({ name, kind, reports_to, unread_documents }) => ({
        name,
        kind,
        reports_to,
        unread_documents,
        unread_signals: countUnread(office, name),
      })),
    });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return () => ({ roles: [], roles_problem: oneLine(error.message) });
  }
}
