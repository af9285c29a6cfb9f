// Turns lanes on. Running it again brings the charters up to date, and overwrites nothing that a person wrote.
import fs from "node:fs";
import path from "node:path";
import mustache from "mustache";
import charter from "../../../prompts/lanes/charter.md?raw";
import protocol from "../../../prompts/lanes/protocol.md?raw";
import type { Roles } from "../../contracts/roles.ts";
import { UserError } from "../../system/errors.ts";
import { lstat } from "../../system/files.ts";
import { lines } from "../../system/text.ts";
import { listRoles, type Role, scopeOf } from "../registry.ts";
import { BOARD, EMPTY_BOARD } from "./board.ts";
import { claimPath } from "./claims.ts";
import { LEGACY_LOCKS, requireNoLiveRows } from "./legacy.ts";
import { linesOf, openPage } from "./page.ts";

export const PROTOCOL = "handover/PROTOCOL.md";

/** The board changes with every claim. Were it versioned, it would get into other changes and block a switch of branch. */
const IGNORED = ["/locks.d/", "/board.md", "*.md.*.draft"];

const GENERATED = /^<!-- csa lane init writes .*?^<!-- end of what csa lane init writes -->$/ms;

/** Returns the files that it wrote. */
export function initLanes(root: string, roles: Roles): string[] {
  if (lstat(path.join(root, "handover"))?.isDirectory() === false)
    throw new UserError("handover is there already, and is no folder.", "Move it out of the way.");
  requireNoLiveRows(root);
  const pages: [name: string, edit: (text?: string) => string][] = [
    [PROTOCOL, (text) => text ?? protocol],
    [BOARD, (text) => text ?? EMPTY_BOARD],
    ["handover/.gitignore", withIgnored],
    ...listRoles(roles).map((role): (typeof pages)[number] => [charterOf(role.name), withCharter.bind(null, role)]),
  ];
  const edits = pages.map(([name, edit]) => {
    const page = openPage(root, name);
    return { name, page, text: edit(page.text) };
  });
  for (const { page, text } of edits) page.save(text);
  fs.rmSync(path.join(root, LEGACY_LOCKS), { force: true });
  fs.mkdirSync(claimPath(root), { recursive: true });
  return edits.filter(({ page, text }) => text !== page.text).map(({ name }) => name);
}

export function charterOf(role: string): string {
  return `handover/roles/${role}.md`;
}

function withIgnored(text = ""): string {
  const present = linesOf(text);
  const missing = IGNORED.filter((pattern) => !present.includes(pattern));
  return missing.length > 0 ? lines([...present, ...missing]) : text;
}

function withCharter(role: Role, text?: string): string {
  const { allow, forbid } = scopeOf(role);
  const nothing = allow.length === 0 && forbid.includes("**");
  const values = { ...role, aliases: role.aliases.join(", "), allow, nothing, all: allow.length === 0 && !nothing };
  const generated = mustache.render(charter, values, {}, { escape: String }).trim();
  if (text === undefined) return `${generated}\n`;
  return GENERATED.test(text) ? text.replace(GENERATED, () => generated) : text;
}
