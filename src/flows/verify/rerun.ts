// Runs the checks of receipts that verified, as the runner first ran them: confined, on a clean copy of the commit.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { readUserConfig } from "../../contracts/read-config.ts";
import type { Receipt, ReceiptCheck } from "../../contracts/receipt.ts";
import type { Rerun } from "../../contracts/verification.ts";
import { type Check, isAboutSession, runChecks } from "../../evidence/check.ts";
import { withCheckWorkspace } from "../../evidence/check-workspace.ts";
import { isGate, type Settings } from "../../receipt/policy.ts";
import { ROOT } from "../../receipt/publishable.ts";
import { newId } from "../../session/open.ts";
import { remove } from "../../system/files.ts";
import { Log } from "../../system/output.ts";
import { findSandbox } from "../../system/sandbox/find.ts";
import { createState } from "../../system/state.ts";
import { oneLine } from "../../system/text.ts";
import { prepare } from "../../workspace/prepare.ts";
import { openRepository } from "../../workspace/repository.ts";
import type { Site } from "../../workspace/site.ts";

interface Conditions {
  root: string;
  /** The commit that is trusted. Only its setup gets the user's credentials. */
  origin: string;
  /** Those of that commit. */
  settings: Settings;
  unconfined?: boolean;
  signal?: AbortSignal;
}

type Rerunner = (commit: string, receipts: readonly Receipt[]) => Promise<Rerun>;

export async function withRerunner<T>(conditions: Conditions, action: (run: Rerunner) => Promise<T>): Promise<T> {
  const { root, origin, settings, unconfined, signal = new AbortController().signal } = conditions;
  const config = readUserConfig({ run: settings.run });
  createState();
  const [repository, sandbox] = await Promise.all([
    openRepository(root),
    findSandbox(config.sandbox.enabled && !unconfined),
  ]);
  const logs = fs.mkdtempSync(path.join(os.tmpdir(), "csa-rerun-"));
  let opened = 0;
  const site: Site = {
    session: newId(),
    repository,
    start: { head: origin, branch: null, base: origin, baseTree: `${origin}^{tree}`, origin, conflicts: [] },
    config,
    sandbox,
    signal,
    openLog: () => new Log(path.join(logs, `${++opened}.log`)),
  };
  try {
    return await action((commit, receipts) => rerun(site, commit, receipts));
  } finally {
    remove(logs);
  }
}

export function describeFailures({ failed }: Rerun): string {
  return failed.map(({ text, failure }) => `Run again, the check "${oneLine(text)}" ${failure}`).join("\n");
}

function rerun(site: Site, commit: string, receipts: readonly Receipt[]): Promise<Rerun> {
  // The gate runs as the trusted commit has it, whatever a receipt says that it ran in its name.
  const { gate } = site.config.run;
  const recorded = receipts
    .flatMap(({ checks }) => checks)
    .filter((check) => check.source !== "runner" && !gate.some((command) => isGate(check, command)));
  const distinct = [...new Map(recorded.map((check) => [`${check.text}\0${check.command}`, check])).values()];
  distinct.push(...gate.map(asPublished));
  return withCheckWorkspace(site, async (workspace) => {
    const result: Rerun = { passed: [], failed: [], skipped: [] };
    const failure = distinct.length > 0 && (await prepare(site, workspace, { files: commit, head: commit }));
    if (failure) return { ...result, failed: [{ text: "setup", failure: `failed. ${failure}` }] };
    const checks: Check[] = [];
    for (const published of distinct) {
      const check = revive(published, site.repository.root, workspace.root);
      if (typeof check === "string") result.skipped.push({ text: published.text, why: check });
      else checks.push(check);
    }
    const outcomes = await runChecks(site, workspace, checks, { commit });
    for (const [index, { text }] of checks.entries()) {
      const failed = outcomes[index]?.failure;
      if (failed === undefined) result.passed.push(text);
      else result.failed.push({ text, failure: failed });
    }
    return result;
  });
}

function asPublished(command: string): ReceiptCheck {
  return {
    text: command,
    kind: "command",
    source: "gate",
    command,
    redacted: false,
    passed: true,
    passed_on_base: null,
  };
}

/** The check as the runner takes it, or why it cannot run again. */
function revive(published: ReceiptCheck, root: string, workspace: string): Check | string {
  const { text, source, command, exit_code: exitCode = 0, path: file, expect = "exists", content = "" } = published;
  const here = (portable: string): string => portable.replaceAll(ROOT, () => root);
  if (published.redacted) return "it was redacted";
  if (!published.passed) return "it failed before, and the manager overruled that";
  let check: Check;
  if (command !== undefined) check = { kind: "command", source, text, command: here(command), exitCode };
  else if (file !== undefined) check = { kind: "file", source, text, path: here(file), expect, content: here(content) };
  else return "it is about the report";
  return isAboutSession(check, workspace) ? "it uses $CSA_SESSION_DIR" : check;
}
