import type { CheckResult, Evidence, Variables, Work } from "../contracts/evidence.ts";
import type { AcceptedReport } from "../contracts/read-report.ts";
import type { Task } from "../contracts/task.ts";
import { isWithin } from "../system/files.ts";
import { findHooks, hookPaths } from "../workspace/hooks.ts";
import type { Workspace } from "../workspace/pool.ts";
import { prepare } from "../workspace/prepare.ts";
import { logging, type Site } from "../workspace/site.ts";
import type { Baseline } from "./baseline.ts";
import { type Check, checkReport, listChecks, type Outcome, runChecks } from "./check.ts";
import { checksArePrivate, withCheckWorkspace } from "./check-workspace.ts";
import { commitWithHooks } from "./hooks.ts";
import { strayFiles } from "./scope.ts";
import { type SortedFiles, sortFiles } from "./sort-files.ts";

export interface Subject {
  task: Task;
  /** The commit that `work` sits on. */
  base: string;
  work: Work;
  /** The files that a manager changed itself. All of them if absent. */
  ownFiles?: string[];
  /** Hooks and the gate apply once, to a Layer 1 session's whole change. */
  layer1: boolean;
  variables: Variables;
  report: AcceptedReport | undefined;
  baseline?: () => Promise<Baseline>;
  /** Go on after an edit out of scope, for a manager who may overrule it. */
  thorough?: boolean;
}

type Measured = Pick<Evidence, "work" | "hooks" | "checks">;

const SETUP = { kind: "command", source: "runner", text: "setup" } as const;

/** Whether it stands for a workspace that could not be set up, so that the checks did not run. */
export function isFailedSetup({ source, text }: CheckResult): boolean {
  return source === SETUP.source && text === SETUP.text;
}

/** All the evidence but the claims, which are left for the caller to add. */
export async function measure(site: Site, subject: Subject): Promise<Evidence> {
  const { task, work } = subject;
  const sort = (changed: Work): Promise<SortedFiles> => sortFiles(site, task, changed, checksOf(subject));
  const [tried, sorted] = await Promise.all([tryWork(site, subject), sort(work)]);
  const reformatted = tried.work.tree !== work.tree;
  return { ...tried, ...(reformatted ? await sort(tried.work) : sorted), role: task.role?.name, falseClaims: [] };
}

/** Scope, hooks and checks: what can fail. */
export async function tryWork(site: Site, subject: Subject): Promise<Measured & Pick<Evidence, "outOfScope">> {
  const { task, work } = subject;
  const strays = ({ change }: Work): string[] => strayFiles(task, change.files, subject.ownFiles);
  const outOfScope = strays(work);
  if (outOfScope.length > 0 && !subject.thorough) return { work, hooks: "skipped", checks: [], outOfScope };
  const measured = await runHooksAndChecks(site, subject, checksOf(subject));
  return { ...measured, outOfScope: measured.work.tree === work.tree ? outOfScope : strays(measured.work) };
}

function checksOf({ task, work, layer1 }: Subject): Check[] {
  return listChecks(task, layer1 && work.change.files.length > 0);
}

async function runHooksAndChecks(site: Site, subject: Subject, checks: Check[]): Promise<Measured> {
  const { task, work, layer1, report } = subject;
  const onReport = task.doneWhen
    .filter((criterion) => criterion.kind === "report")
    .map((criterion) => result({ ...criterion, source: "done_when" }, checkReport(criterion, report).failure));
  const committed = layer1 && work.change.files.length > 0;
  const hooked = committed && findHooks(site.repository).active;
  const unhooked: Measured = { work, hooks: committed ? "none" : "skipped", checks: onReport };
  if (!hooked && checks.length === 0) return unhooked;

  // Awaited before taking a check slot, which the base may be waiting for.
  const baseline = (await subject.baseline?.()) ?? new Map();
  return withCheckWorkspace(site, async (workspace) => {
    const setupFailed = (measured: Measured, failure: string): Measured => {
      return {
        ...measured,
        checks: [result(SETUP, `failed. ${failure}`), ...onReport],
      };
    };
    let measured = unhooked;
    if (hooked) {
      const failure = await prepare(site, workspace, { files: work.commit, head: subject.base });
      if (failure) return setupFailed({ ...measured, hooks: "skipped" }, failure);
      measured = { ...measured, ...(await runHooks(site, workspace, subject)) };
    }
    if (checks.length === 0) return measured;
    const { commit } = measured.work;
    const failure = await prepare(site, workspace, { files: commit, head: commit });
    if (failure) return setupFailed(measured, failure);
    const results = await judge(site, workspace, checks, { commit, variables: subject.variables, baseline });
    return { ...measured, checks: [...results, ...onReport] };
  });
}

async function runHooks(
  site: Site,
  workspace: Workspace,
  { task, base, work }: Subject,
): Promise<Omit<Measured, "checks">> {
  const paths = hookPaths(site.repository, findHooks(site.repository));
  const outcome = await commitWithHooks(site, workspace, {
    base,
    work,
    named: task.doneWhen.some(({ text }) => /pre-?commit|\b(git|commit) hooks?\b/i.test(text)),
    unworded: task.check !== undefined && task.check.of !== "commit",
    touched: work.change.files.some((file) => paths.some((hook) => isWithin(hook, file))),
  });
  return "commit" in outcome ? { work: outcome, hooks: "passed" } : { work, hooks: outcome };
}

async function judge(
  site: Site,
  workspace: Workspace,
  checks: Check[],
  { baseline, ...run }: { commit: string; variables: Variables; baseline: Baseline },
): Promise<CheckResult[]> {
  const outcomes = await runChecks(site, workspace, checks, run);
  const suspects = checks.map(
    (check, index) =>
      check.kind === "command" &&
      [outcomes[index], baseline.get(check.text)].every((outcome) => outcome?.failure && !outcome.timedOut),
  );
  let withNetwork: Outcome[] = [];
  if (suspects.includes(true) && checksArePrivate(site)) {
    // From the start, so that what the failed run left behind cannot pass for the network's doing.
    await prepare(site, workspace, { files: run.commit, head: run.commit });
    withNetwork = await runChecks(
      logging(site, "with-network"),
      workspace,
      checks.slice(0, suspects.lastIndexOf(true) + 1),
      {
        ...run,
        withNetwork: true,
      },
    );
  }
  return checks.map((check, index) => {
    const [onBase, again] = [baseline.get(check.text), withNetwork[index]];
    const needsNetwork = suspects[index] && again && !again.failure;
    const { failure, log } = outcomes[index] ?? {};
    return { ...result(check, failure), log, passedOnBase: onBase && !onBase.failure, needsNetwork };
  });
}

function result(
  { text, kind, source }: Pick<CheckResult, "text" | "kind" | "source">,
  failure: string | undefined,
): CheckResult {
  return { text, kind, source, passed: failure === undefined, failure };
}
