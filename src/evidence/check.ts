import fs from "node:fs";
import path from "node:path";
import type { CheckResult, Variables } from "../contracts/evidence.ts";
import { MAX_SCRIPT_BYTES } from "../contracts/limits.ts";
import type { Criterion, FileCriterion, ReportCriterion } from "../contracts/packet/types.ts";
import type { AcceptedReport } from "../contracts/read-report.ts";
import type { Task } from "../contracts/task.ts";
import { isWithin, lstat, readUntrusted, realPath, remove, untrustedText } from "../system/files.ts";
import { reveal } from "../system/secrets.ts";
import { expandHome } from "../system/state.ts";
import { replacePath, shellWord } from "../system/text.ts";
import { placeFiles } from "../workspace/files.ts";
import type { Workspace } from "../workspace/pool.ts";
import type { Site } from "../workspace/site.ts";
import { checksArePrivate, runJudged } from "./check-workspace.ts";

/** A criterion that is tried on the files. */
type Runnable = Exclude<Criterion, { kind: "prose" | "report" }>;

export type Check = Runnable & { source: CheckResult["source"] };

export interface Outcome {
  failure?: string;
  timedOut?: boolean;
  log?: string;
}

const MAX_SEARCHED_BYTES = 100 * 1024 * 1024;

/** What the runner has to run for a task, in order. The gate is for Layer 1 changes alone. */
export function listChecks({ doneWhen, config, start }: Task, gated: boolean): Check[] {
  // Says what is left out, so that a new kind of criterion cannot go unchecked.
  const own = doneWhen.flatMap((criterion): Check[] =>
    criterion.kind === "prose" || criterion.kind === "report" ? [] : [{ ...criterion, source: "done_when" }],
  );
  const named = (command: string): boolean =>
    own.some(
      (check) => check.kind === "command" && check.exitCode === 0 && reveal(check.command).trim() === command.trim(),
    );
  const gate = (gated ? config.run.gate : []).filter((command) => !named(command));
  const markers = `! git --literal-pathspecs grep -nE '^(<{7}|>{7}) ' -- ${start.conflicts.map(shellWord).join(" ")}`;
  return [
    ...own,
    ...gate.map((command): Check => ({ kind: "command", source: "gate", text: command, command, exitCode: 0 })),
    ...(start.conflicts.length > 0
      ? [
          {
            kind: "command",
            source: "runner",
            text: "no conflict markers remain",
            command: markers,
            exitCode: 0,
          } as const,
        ]
      : []),
  ];
}

/** Whether it looks at the session's own files, and so says nothing about the code or the base. */
export function isAboutSession(check: Runnable, caller: string): boolean {
  const mentions = (text: string): boolean => /CSA_(SESSION_DIR|RESULT_TOML)/.test(text);
  if (check.kind === "file") return mentions(check.path);
  const scripts = check.command
    .split(/[\s"';&|()\0]+/)
    .map((word) => untrustedText(path.join(caller, word), MAX_SCRIPT_BYTES) ?? "");
  return [check.command, ...scripts].some(mentions);
}

/** Whether it asks for a particular file in the session directory. */
export function namesArtifact(criterion: Criterion): boolean {
  const negative =
    (criterion.kind === "file" && criterion.expect === "absent") ||
    (criterion.kind === "command" && (criterion.exitCode !== 0 || /(^|\s)! /.test(criterion.command)));
  return (
    criterion.kind !== "report" &&
    !negative &&
    /\$\{?CSA_SESSION_DIR\}?"?\/(?!artifacts\/?(?![\w./-]))[\w.-]/.test(criterion.text)
  );
}

export interface CheckRun {
  /** The commit that the workspace holds. */
  commit: string;
  variables?: Variables;
  withNetwork?: boolean;
}

/** Each check sees the commit's own files. Git-ignored output stays, so that a test can follow a build. */
export async function runChecks(
  site: Site,
  workspace: Workspace,
  checks: readonly Check[],
  run: CheckRun,
): Promise<Outcome[]> {
  const network = checksArePrivate(site) && !run.withNetwork ? "private" : "host";
  const outcomes: Outcome[] = [];
  for (const [index, check] of checks.entries()) {
    if (checks[index - 1]?.kind === "command")
      await placeFiles(site, workspace, { files: run.commit, head: run.commit }, "ignored");
    outcomes.push(await runCheck(site, workspace, check, { network, variables: run.variables }));
  }
  return outcomes;
}

async function runCheck(
  site: Site,
  workspace: Workspace,
  check: Check,
  { network, variables }: { network: "host" | "private"; variables?: Variables },
): Promise<Outcome> {
  const here = (text: string): string => redirect(text, site.repository.root, workspace.root);
  if (check.kind === "file")
    return { failure: checkFile(workspace.root, { ...check, path: here(check.path) }, variables, site.start.foreign) };
  // Any other check gets an empty session directory, so that the change cannot lean on a file that will not land.
  const env =
    variables && isAboutSession(check, site.repository.root)
      ? variables
      : { CSA_SESSION_DIR: path.join(workspace.slot, "session") };
  if (env !== variables) {
    remove(env.CSA_SESSION_DIR);
    fs.mkdirSync(env.CSA_SESSION_DIR);
  }
  const { command, exitCode } = check;
  return runJudged(site, workspace, {
    name: "check",
    command: here(command),
    shown: command,
    exitCode,
    network,
    env,
    writable: [env.CSA_SESSION_DIR],
    alone: true,
  });
}

export function checkReport({ statuses, tables = [] }: ReportCriterion, accepted: AcceptedReport | undefined): Outcome {
  if (!accepted) return { failure: "does not hold: there is no report." };
  const { status } = accepted.report.result;
  if (statuses && !statuses.includes(status)) return { failure: `does not hold: the status is ${status}.` };
  const missing = tables.filter((table) => !accepted.tables.includes(table)).map((table) => `[${table}]`);
  return missing.length > 0 ? { failure: `does not hold: the report has no ${missing.join(", ")}.` } : {};
}

function checkFile(
  root: string,
  check: FileCriterion,
  variables: Variables | undefined,
  foreign?: boolean,
): string | undefined {
  const known: Record<string, string | undefined> = { ...variables, CSA_PROJECT_ROOT: root };
  const expanded = check.path.replace(/\$\{?(CSA_\w+)\}?/g, (written, name: string) => known[name] ?? written);
  const file = path.resolve(root, expandHome(expanded));
  const target = realPath(file);
  // No sandbox hides anything from this process, so another machine's check must not choose what it reads.
  if (foreign && ![root, known.CSA_SESSION_DIR ?? root].some((folder) => isWithin(realPath(folder), target)))
    return "does not hold: a worker reads no file outside the repository and the session's folder.";
  if (check.expect === "absent") return lstat(file) && "does not hold: it exists.";
  if (isWithin(root, file) && !isWithin(root, target))
    return "does not hold: it is a link that leads out of the repository.";
  if (!lstat(target) || lstat(target)?.isSymbolicLink()) return "does not hold: there is no such file.";
  if (check.expect !== "contains") return undefined;
  const read = readUntrusted(target, MAX_SEARCHED_BYTES);
  if (read && "problem" in read) return `does not hold: ${read.problem}.`;
  return read?.text.includes(reveal(check.content)) ? undefined : "does not hold: the text is not in the file.";
}

/** A check's text as it runs. A manager may well spell out the path of its own checkout, where the change is not. */
export function redirect(text: string, caller: string, workspace: string): string {
  return replacePath(reveal(text), caller, workspace);
}
