import fs from "node:fs";
import path from "node:path";
import type { Choice, Config, Price } from "../contracts/config.ts";
import { UserError } from "../system/errors.ts";
import { canAccess } from "../system/files.ts";
import { findProgram } from "../system/programs.ts";
import { expandHome } from "../system/state.ts";
import { acpAdapter } from "./acp/adapter.ts";
import type { Adapter } from "./adapter.ts";
import { ADAPTERS } from "./built-in.ts";

/** An installed agent CLI, ready to start. */
export interface Tool extends Choice {
  family: string;
  command: string[];
  /** Absent for a program that only reads a prompt and writes a report. */
  adapter?: Adapter;
  /** Whether it gets its prompt, and gives its news, by the Agent Client Protocol. */
  acp: boolean;
  env: string[];
  mcp: boolean;
  price?: Price;
}

/** Undefined if its program is not installed. */
export function findTool(choice: Choice, config: Config, root: string): Tool | undefined {
  const settings = config.tools[choice.tool];
  const [name = "", ...args] = configuredCommand(choice.tool, config);
  const adapter = settings?.acp ? acpAdapter(choice.tool, name) : builtIn(choice.tool);
  const program = locate(name, root);
  if (!program) return undefined;
  const model = choice.model ?? settings?.model ?? adapter?.models?.chosen(process.env);
  return {
    tool: choice.tool,
    model,
    effort: choice.effort ?? settings?.effort,
    family: settings?.family ?? adapter?.models?.familyOf(model ?? "") ?? adapter?.family ?? choice.tool,
    command: [program, ...args],
    adapter,
    acp: settings?.acp !== undefined,
    env: settings?.env ?? [],
    mcp: settings?.mcp ?? false,
    price: settings?.price,
  };
}

/** As the config gives it, with the program not yet looked up. */
export function configuredCommand(tool: string, config: Config): string[] {
  return config.tools[tool]?.acp ?? config.tools[tool]?.command ?? [builtIn(tool)?.program ?? ""];
}

function builtIn(tool: string): Adapter | undefined {
  return ADAPTERS.find(({ name }) => name === tool);
}

/** Whether what it costs can be known. A price is never guessed. */
export function hasCost({ adapter, price }: Tool): boolean {
  return adapter !== undefined && (adapter.reportsCost || price !== undefined);
}

export function toolNames(config: Config): string[] {
  return [...new Set([...ADAPTERS.map(({ name }) => name), ...Object.keys(config.tools)])];
}

/** Refuses a config that names a tool which is neither built in nor defined. */
export function requireKnownTools(config: Config): void {
  for (const [name, { command, acp }] of Object.entries(config.tools)) {
    // Not in the schema, as each may come from another file.
    if (command && acp) {
      throw new UserError(
        `[tools.${name}] has both command and acp.`,
        "Keep acp if the program speaks the Agent Client Protocol, and command if it reads its prompt from stdin.",
      );
    }
    if (command || acp || builtIn(name)) continue;
    throw new UserError(`[tools.${name}] has no command.`, 'Add one, such as command = ["sh", "/path/to/agent.sh"].');
  }
  const inTiers = Object.values(config.tiers).flatMap((tier) => tier.map(({ tool }) => tool));
  for (const name of inTiers) requireKnown(name, config);
  if (config.run.tool !== "auto") requireKnown(config.run.tool, config);
  if (!["auto", "none"].includes(config.review.tool)) requireKnown(config.review.tool, config);
}

export function requireKnown(name: string, config: Config): void {
  const names = toolNames(config);
  if (names.includes(name)) return;
  throw new UserError(
    `There is no tool named "${name}".`,
    `Use one of ${names.join(", ")}, or define [tools.${name}] in the config.`,
  );
}

function locate(name: string, root: string): string | undefined {
  if (!name.includes("/")) return name ? findProgram(name) : undefined;
  const file = path.resolve(root, expandHome(name));
  return canAccess(file, fs.constants.X_OK) ? file : undefined;
}
