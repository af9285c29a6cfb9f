import type { Command } from "commander";
import { askOrg } from "../client/org.ts";
import type { RoleDetails, RoleJson } from "../contracts/org-request.ts";
import { count, lines, oneLine, some, table } from "../system/text.ts";
import type { Act } from "./action.ts";
import { workingFolder } from "./options.ts";
import { type Common, type ExitCode, printAdvice, printAnswer } from "./print.ts";

const NO_ROLES = "No roles are defined. docs/organisation.md shows how to add them to csa.toml.";

export function addRole(program: Command, act: Act): void {
  const role = program.command("role").description("look at and check the roles in csa.toml");
  role
    .command("list")
    .description("list the roles")
    .action(act(listWith(asTable)));
  role
    .command("tree")
    .description("show who reports to whom")
    .action(act(listWith(asTree)));
  role
    .command("show")
    .description("show a role's authority, paths, files and unread documents")
    .argument("<role>", "a name or an alias")
    .action(act(show));
  role
    .command("check")
    .description("name every cycle, clashing alias and unknown role; exit 2 if there is one")
    .action(act(check));
}

function listWith(format: (roles: RoleJson[]) => string): (args: string[], options: Common) => Promise<ExitCode> {
  return async (_args, options) => {
    const roles = await askOrg(workingFolder(options), { action: "roles" });
    if (roles.length === 0) printAdvice(NO_ROLES);
    printAnswer(options, roles, () => (roles.length > 0 ? format(roles) : ""));
    return 0;
  };
}

function asTable(roles: RoleJson[]): string {
  const rows = roles.map((role) => [
    role.name,
    traits(role),
    role.reports_to ?? "-",
    unreadOf(role),
    oneLine(role.aliases.join(", ")),
  ]);
  return table([["ROLE", "KIND", "REPORTS TO", "UNREAD", "ALIASES"], ...rows]);
}

function unreadOf({ unread_signals: signals, unread_documents: documents }: RoleJson): string {
  return (
    [signals > 0 && count(signals, "signal"), documents > 0 && count(documents, "document")]
      .filter(Boolean)
      .join(", ") || "-"
  );
}

function asTree(roles: RoleJson[]): string {
  const branch = (role: RoleJson): string[] => {
    const reports = roles.filter(({ reports_to }) => reports_to === role.name);
    const below = reports.flatMap((report, index) => {
      const [first, rest] = index === reports.length - 1 ? ["└── ", "    "] : ["├── ", "│   "];
      return branch(report).map((line, row) => (row === 0 ? first : rest) + line);
    });
    return [`${role.name} (${traits(role)})`, ...below];
  };
  return lines(roles.filter(({ reports_to }) => reports_to === null).flatMap(branch));
}

function traits({ kind, shared, read_only, batch }: RoleJson): string {
  return [kind, shared && "shared", read_only && "read-only", batch && "batch"].filter(Boolean).join(", ");
}

async function show([name = ""]: string[], options: Common): Promise<ExitCode> {
  const role = await askOrg(workingFolder(options), { action: "role", role: name });
  printAnswer(options, role, () => details(role));
  return 0;
}

function details(role: RoleDetails): string {
  const unread = role.documents.filter(({ state }) => state === "unread").map(({ path }) => path);
  const open = role.owns === undefined && role.kind !== "manager" && !role.read_only;
  const rows = {
    Role: `${role.name} (${traits(role)})`,
    Description: role.description,
    Aliases: role.aliases.join(", "),
    "Reports to": role.reports_to,
    "Dispatches to": role.dispatches_to.join(", "),
    Owns: role.owns?.join(", ") || (open ? "any path" : "nothing"),
    Forbidden: role.forbidden.join(", "),
    "Done when": role.done_when.join("; "),
    Tool: role.tool,
    Tier: role.tier,
    Reads: role.reads.join(", "),
    Writes: role.writes.map((folder) => `${folder}/MM/DD/`).join(", "),
    Files: some(role.resources, 20),
    Signals: `${role.unread_signals} unread`,
    Documents:
      role.reads.length > 0 &&
      `${role.documents.length - unread.length} read, ${unread.length} unread${unread.length > 0 ? `: ${some(unread, 20)}` : ""}`,
  };
  return table(Object.entries(rows).flatMap(([label, text]) => (text ? [[`${label}:`, oneLine(text)]] : [])));
}

async function check(_args: string[], options: Common): Promise<ExitCode> {
  const found = await askOrg(workingFolder(options), { action: "check" });
  const { roles, problems, notes } = found;
  printAnswer(options, found, () =>
    lines([
      ...problems.map((problem) => `Problem: ${problem}`),
      ...notes.map((note) => `Note: ${note}`),
      `${count(roles, "role")}, ${count(problems.length, "problem")}.`,
    ]),
  );
  return problems.length > 0 ? 2 : 0;
}
