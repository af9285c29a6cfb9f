// What `csa role check` notes: allowed, but perhaps not meant.
import fs from "node:fs";
import path from "node:path";
import { outOfScope } from "../../evidence/scope.ts";
import { ignoredTier } from "../../org/problems.ts";
import { listRoles, type Role, reportsOf, scopeOf } from "../../org/registry.ts";
import { isWithin } from "../../system/files.ts";
import { entries, git } from "../../system/git.ts";
import { group } from "../../system/group.ts";
import { some } from "../../system/text.ts";
import type { Desk } from "./answer.ts";

export async function registryNotes(desk: Desk): Promise<string[]> {
  const all = listRoles(desk.config.roles);
  return [
    ...(await overlaps(desk, all)),
    ...all.flatMap((role) => [
      ...reachNotes(desk, role),
      ...ignoredTier(desk.config, role),
      ...addressNotes(desk, role),
    ]),
  ];
}

/** A pattern stands for the files that do not exist yet. */
async function overlaps({ repository }: Desk, all: Role[]): Promise<string[]> {
  const owners = all.filter(({ owns }) => owns?.length);
  if (owners.length < 2) return [];
  const files = entries(await git(repository, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]));
  const candidates = [...new Set([...owners.flatMap(({ owns = [] }) => owns), ...files])];
  const foreign = owners.map(
    ({ owns = [], forbidden }) => new Set(outOfScope(candidates, [{ allow: owns, forbid: forbidden, prose: [] }])),
  );
  const shared = candidates.flatMap((file) => {
    const names = owners.filter((_, index) => !foreign[index]?.has(file)).map(({ name }) => name);
    return names.length > 1 ? [[names.join(" and "), file] as const] : [];
  });
  return [...group(shared)].map(([names, paths]) => `${names} each own ${some(paths, 3)}.`);
}

function reachNotes({ config: { roles } }: Desk, role: Role): string[] {
  if (role.kind === "manager") return [];
  return reportsOf(roles, role).flatMap(({ name, owns = [] }) => {
    if (role.kind === "leaf") return `${role.name} is a leaf, and cannot dispatch to its report ${name}.`;
    const beyond = outOfScope(owns, [scopeOf(role)]);
    return beyond.length > 0
      ? `Dispatched by ${role.name}, which is no manager, ${name} is held to its paths too, and may not change all of ${some(beyond, 3)}.`
      : [];
  });
}

function addressNotes({ config, repository }: Desk, { name, reads }: Role): string[] {
  const isWritten = (folder: string): boolean =>
    listRoles(config.roles).some(({ writes }) => writes.some((other) => isWithin(folder, other)));
  const missing = reads.filter((folder) => !fs.existsSync(path.join(repository.root, folder)) && !isWritten(folder));
  return missing.map((folder) => `${name} reads ${folder}, which does not exist and which no role writes.`);
}
