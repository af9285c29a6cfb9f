import { isBuiltin } from "../contracts/packet/command-words.ts";
import { findProgram } from "../system/programs.ts";
import { projectPrograms } from "../workspace/environment.ts";
import type { Workspace } from "../workspace/pool.ts";
import { prepare } from "../workspace/prepare.ts";
import { logging, type Site } from "../workspace/site.ts";
import { type Check, isAboutSession, type Outcome, runChecks } from "./check.ts";
import { withCheckWorkspace } from "./check-workspace.ts";

/** How each check, by its text, fares without the change. */
export type Baseline = Map<string, Outcome>;

/** Empty where the base cannot be set up, since a failure would then say nothing about a check. */
export async function measureBase(given: Site, checks: readonly Check[]): Promise<Baseline> {
  const site = logging(given, "on-the-base");
  const comparable = checks.filter(
    (check) => check.source !== "runner" && !isAboutSession(check, site.repository.root),
  );
  if (comparable.length === 0) return new Map();
  const { base } = site.start;
  return withCheckWorkspace(site, async (workspace) => {
    if (await prepare(site, workspace, { files: base, head: base })) return new Map();
    const outcomes = await runChecks(site, workspace, comparable, { commit: base });
    return new Map(comparable.map((check, index) => [check.text, outcomes[index] ?? {}]));
  });
}

/** A gate that cannot start would fail whatever the agent did, so that is said before one is paid. */
export function unstartableGate(checks: readonly Check[], { root }: Workspace): string | undefined {
  for (const { text } of checks.filter(({ source }) => source === "gate")) {
    const program = /^([\w-]+)(?: [^|;\n]*)?$/.exec(text)?.[1];
    if (!program || isBuiltin(program) || findProgram(program, projectPrograms(root))) continue;
    return `The gate "${text}" cannot start: ${program}: not found.`;
  }
  return undefined;
}
