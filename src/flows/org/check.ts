// `csa role check`: every place in which a role is named, held against the registry.
import fs from "node:fs";
import path from "node:path";
import { requireKnown } from "../../agents/tools.ts";
import type { RegistryCheck } from "../../contracts/org-request.ts";
import { loopProblems, selectLoops } from "../../org/loops/loop.ts";
import { registryProblems } from "../../org/problems.ts";
import { findRole, folded, listRoles, type Role } from "../../org/registry.ts";
import { findResources } from "../../org/resources.ts";
import { recipients, signalsOf } from "../../org/signals.ts";
import { UserError } from "../../system/errors.ts";
import { ifThere, list, walk } from "../../system/files.ts";
import { entries, tryGit } from "../../system/git.ts";
import { group } from "../../system/group.ts";
import { oneLine, some } from "../../system/text.ts";
import type { Desk } from "./answer.ts";
import { registryNotes } from "./notes.ts";

/** The pages of a `handover/` folder that are no role's. */
const LANE_PAGES = ["protocol", "board", "locks"];

const ROLE_ENTRY = /^(charter\.md|handover\.md|skills|knowledge)$/i;

export async function checkRegistry(desk: Desk): Promise<RegistryCheck> {
  const all = listRoles(desk.config.roles);
  const problems = [
    ...registryProblems(desk.config.roles),
    ...all.flatMap((role) => settingProblems(desk, role)),
    ...selectLoops(desk.config).flatMap((loop) => loopProblems(desk.repository, desk.config, loop)),
    // With no roles, folders of those names are something else.
    ...(all.length > 0 ? strayPages(desk) : []),
    ...(await ignoredAddresses(desk, all)),
    ...straySignals(desk),
  ];
  const notes = await registryNotes(desk);
  return { roles: all.length, problems: problems.map(oneLine), notes: notes.map(oneLine) };
}

function settingProblems({ config, repository }: Desk, role: Role): string[] {
  const { name, tool, tier } = role;
  const refusal = (attempt: () => unknown): string[] => {
    try {
      attempt();
      return [];
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return [`roles.${name}: ${error.message} ${error.fix}`];
    }
  };
  const tiers = Object.keys(config.tiers);
  return [
    ...(tool && tool !== "auto" ? refusal(() => requireKnown(tool, config)) : []),
    ...(tier && tiers.length > 0 && !tiers.includes(tier) ? [`roles.${name}: There is no tier named "${tier}".`] : []),
    ...refusal(() => findResources(repository, role)),
  ];
}

/** What git ignores is in no change, so a document written there would be lost, and never shown. */
async function ignoredAddresses({ repository }: Desk, all: Role[]): Promise<string[]> {
  const folders = [...new Set(all.flatMap(({ reads, writes }) => [...reads, ...writes]))];
  if (folders.length === 0) return [];
  const sample = (folder: string): string => `${folder}/01/01/note.md`;
  const { stdout } = await tryGit(repository, ["check-ignore", "-z", "--stdin"], folders.map(sample).join("\0"));
  const ignored = entries(stdout);
  return folders
    .filter((folder) => ignored.includes(sample(folder)))
    .map(
      (folder) => `git ignores the documents in ${folder}, which a role reads or writes. Take it out of .gitignore.`,
    );
}

function strayPages({ repository: { root }, config: { roles } }: Desk): string[] {
  const named = (folder: string, others: string[] = []): { place: string; name: string }[] =>
    list(path.join(root, folder)).flatMap((entry) => {
      const place = `${folder}/${entry}`;
      const name = folder === "roles" && isRoleFolder(path.join(root, place)) ? entry : /^(.+)\.md$/i.exec(entry)?.[1];
      return name && !/^[._]/.test(name) && !["readme", ...others].includes(folded(name)) ? { place, name } : [];
    });
  return [...named("roles"), ...named("handover/roles"), ...named("handover", LANE_PAGES)].flatMap(
    ({ place, name }) => {
      const role = findRole(roles, name);
      if (!role) return `${place} is named for "${name}", which is no role. Rename it, or define the role.`;
      return folded(role.name) === folded(name) ? [] : `${place} is named for an alias. Rename it for ${role.name}.`;
    },
  );
}

/** One with code or settings and none of a role's own entries is something else's, such as Ansible's. */
function isRoleFolder(folder: string): boolean {
  if (!ifThere(() => fs.statSync(folder))?.isDirectory()) return false;
  if (list(folder).some((entry) => ROLE_ENTRY.test(entry))) return true;
  for (const file of walk(folder)) if (!/(\.md|\.txt|\/\.[^/]+)$/i.test(file)) return false;
  return true;
}

function straySignals({ office, config: { roles } }: Desk): string[] {
  const pending = recipients(office).flatMap((name) => signalsOf(office, name, ["unread", "read"]));
  const strays = pending.flatMap(({ id, to, from }) => [
    ...(Object.hasOwn(roles, to) ? [] : [[`to "${to}"`, id] as const]),
    ...(from && !findRole(roles, from) ? [[`from "${from}"`, id] as const] : []),
  ]);
  return [...group(strays)].map(
    ([end, ids]) =>
      `Signals ${end}, which is no role's name, are pending: ${some(ids)}. Use \`csa signal show\`, then \`csa signal ack\`.`,
  );
}
