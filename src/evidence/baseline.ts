import { prepare } from "../workspace/prepare.ts";
import type { Site } from "../workspace/site.ts";
import { type Check, isAboutSession, type Outcome, runChecks } from "./check.ts";
import { withCheckWorkspace } from "./check-workspace.ts";

/** How each check, by its text, fares without the change. */
export type Baseline = Map<string, Outcome>;

/** Empty where the base cannot be set up, since a failure would then say nothing about a check. */
export async function measureBase(site: Site, checks: readonly Check[]): Promise<Baseline> {
  const comparable = checks.filter((check) => check.source !== "runner" && !isAboutSession(check));
  if (comparable.length === 0) return new Map();
  const { base } = site.start;
  return withCheckWorkspace(site, async (workspace) => {
    if (await prepare(site, workspace, { files: base, head: base })) return new Map();
    const outcomes = await runChecks(site, workspace, comparable, { commit: base });
    return new Map(comparable.map((check, index) => [check.text, outcomes[index] ?? {}]));
  });
}
