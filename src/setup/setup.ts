// `csa setup`: makes an agent CLI a manager.
import os from "node:os";
import path from "node:path";
import { MANAGER_SKILL } from "../agents/adapter.ts";
import { UserError } from "../system/errors.ts";
import { lstat, readText, realPath, write } from "../system/files.ts";
import { findProgram } from "../system/programs.ts";
import { packagePath } from "../system/state.ts";
import { type Client, SERVER } from "./client.ts";
import { claudeCode } from "./clients/claude-code.ts";
import { codex } from "./clients/codex.ts";
import { gemini } from "./clients/gemini.ts";
import { opencode } from "./clients/opencode.ts";
import { installPage, isOurs, SKILL, strictProfile } from "./skill.ts";
import { describeStep, type Step, takeStep } from "./steps.ts";

export const CLIENTS: readonly Client[] = [claudeCode, codex, gemini, opencode];

export interface SetupOptions {
  dryRun?: boolean;
  remove?: boolean;
  strict?: boolean;
}

interface SetUp {
  tool: string;
  dry_run: boolean;
  /** None if all was in place. */
  steps: string[];
  notes: string[];
}

export async function setup(tool: string, options: SetupOptions): Promise<SetUp> {
  const client = clientOf(tool, options);
  const { adapter } = client;
  const { steps, notes } = options.remove ? planRemoval(client) : planInstall(client, options);
  const needsProgram = !options.remove || steps.some((step) => "run" in step);
  if (needsProgram && !findProgram(adapter.program)) {
    const missing = `${adapter.name} is not installed: \`${adapter.program}\` is not on PATH.`;
    if (!options.dryRun) throw new UserError(missing, "Install it, and run setup again.");
    notes.push(missing);
  }
  if (!options.dryRun) await takeSteps(client, steps);
  return { tool: adapter.name, dry_run: Boolean(options.dryRun), steps: steps.map(describeStep), notes };
}

export function skillFile({ adapter }: Client): string {
  return path.join(adapter.home(os.homedir(), process.env).skills ?? "", MANAGER_SKILL, "SKILL.md");
}

function clientOf(tool: string, { strict }: SetupOptions): Client {
  const client = CLIENTS.find(({ adapter }) => [adapter.name, adapter.program].includes(tool.toLowerCase()));
  const names = CLIENTS.map(({ adapter }) => adapter.name).join(", ");
  if (!client) throw new UserError(`There is no setup for "${tool}".`, `Use one of ${names}.`);
  if (strict && client !== claudeCode) throw new UserError("--strict is for claude-code only.", "Leave it out.");
  return client;
}

function planInstall(client: Client, { strict, dryRun }: SetupOptions): { steps: Step[]; notes: string[] } {
  if (client.registered() && !isOurServer(client)) {
    throw new UserError(
      `${client.settings()} has another server that is named ${SERVER}.`,
      "Rename or remove it, and run setup again.",
    );
  }
  // A profile that was installed earlier is kept up to date.
  const profiles = profileFiles(client).filter((file) => strict || isOurs(file));
  const start = strict
    ? `Start the manager with: claude --agent ${MANAGER_SKILL}`
    : `Start \`${client.adapter.program}\` in a repository, and ask it to delegate a task with csa.`;
  return {
    steps: [
      ...client.register([...serverCommand(), ...ownFlags(client)]),
      ...installPage(skillFile(client), SKILL),
      ...profiles.flatMap((file) => installPage(file, strictProfile())),
    ],
    notes: [...(client.note ? [client.note] : []), ...(dryRun ? [] : [start])],
  };
}

function planRemoval(client: Client): { steps: Step[]; notes: string[] } {
  const pages = [skillFile(client), ...profileFiles(client)].filter(lstat);
  const foreign = client.registered() && !isOurServer(client) ? [`the server in ${client.settings()}`] : [];
  return {
    steps: [...(isOurServer(client) ? client.unregister() : []), ...pages.filter(isOurs).map((remove) => ({ remove }))],
    notes: [...foreign, ...pages.filter((file) => !isOurs(file))].map((what) => `Kept, as it is your own: ${what}`),
  };
}

function profileFiles(client: Client): string[] {
  return client === claudeCode ? [path.join(skillFile(client), `../../../agents/${MANAGER_SKILL}.md`)] : [];
}

export function isOurServer(client: Client): boolean {
  const line = client.registered()?.map(String) ?? [];
  return line.includes("mcp") && line.some((word) => /(^|\/)csa(\.js|-runner(@.*)?)?$/.test(word));
}

/** Those that the user has added, such as `--wait`. */
function ownFlags(client: Client): string[] {
  const line = client.registered()?.map(String) ?? [];
  return line.slice(line.indexOf("mcp") + 1);
}

/** The bare name outlives upgrades of Node and of csa. npm and npx put it on PATH for one command only. */
function serverCommand(): string[] {
  const [script, found] = [packagePath("bin/csa.js"), findProgram("csa")];
  const onPath = found && realPath(found) === realPath(script) && !found.endsWith("node_modules/.bin/csa");
  return [...(onPath ? ["csa"] : [process.execPath, script]), "mcp"];
}

/** A registration can take several steps, and must not be left half done. */
async function takeSteps(client: Client, steps: Step[]): Promise<void> {
  const file = client.settings();
  const before = readText(file);
  try {
    for (const step of steps) await takeStep(step);
  } catch (error) {
    if (before !== undefined && readText(file) !== before) write(file, before);
    if (error instanceof UserError || !(error instanceof Error && "syscall" in error)) throw error;
    throw new UserError(error.message, "Make it writable, and run setup again.");
  }
}
