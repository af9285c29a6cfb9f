// What a reviewer or debater is shown.

import fs from "node:fs";
import path from "node:path";
import { nanoid } from "nanoid";
import type { CheckResult, Evidence, Work } from "../../contracts/evidence.ts";
import type { Report } from "../../contracts/report.ts";
import { describeFinding, standingFindings } from "../../contracts/review.ts";
import { failures } from "../../decision/failures.ts";
import { planFile } from "../../session/paths.ts";
import { CARRY_ON, managerMessages } from "../../session/prompts.ts";
import { readSession } from "../../session/record.ts";
import { hasChange, type Session } from "../../session/session.ts";
import { digest } from "../../system/digest.ts";
import { readUntrusted, untrustedText, write } from "../../system/files.ts";
import { reveal } from "../../system/secrets.ts";
import { count, ends, head, normalizeSaved, oneLine, some } from "../../system/text.ts";
import { writePatch } from "../../workspace/objects.ts";
import type { Site } from "../../workspace/site.ts";
import { allCriteria } from "../criteria.ts";

/** What is to be judged: a commit against the site's base, and what is known about it. */
export interface Matter {
  work: Work;
  /** Changed files that agents take instructions from. */
  instructionFiles: string[];
  /** Stands for all that a verdict rests on. */
  subject: string;
  authorFamily?: string;
  /** Values for the prompt. */
  facts: Record<string, unknown>;
}

const MAX_INLINE_BYTES = 60_000;
const MAX_INLINE_PATHS = 300;
const MAX_CLAIMS_BYTES = 20_000;
const MAX_ARTIFACT_BYTES = 4 * 1024 * 1024;

/** The values for the prompt. The diff is also left as a file in the agent's session directory. */
export async function materialOf({ repository, start }: Site, matter: Matter, sessionDir: string): Promise<object> {
  const { commit, change } = matter.work;
  const [diffFile, pathsFile] = [path.join(sessionDir, "change.diff"), path.join(sessionDir, "paths.txt")];
  await writePatch(repository, start.base, commit, diffFile);
  const paths = change.files.map(oneLine);
  const unlisted = Math.max(0, paths.length - MAX_INLINE_PATHS);
  if (unlisted > 0) write(pathsFile, `${paths.join("\n")}\n`);
  return {
    ...matter.facts,
    // Unknown to the author, so that nothing it wrote can close a tag.
    fence: nanoid(8),
    changed: paths.length > 0,
    diff: fs.statSync(diffFile).size <= MAX_INLINE_BYTES && fs.readFileSync(diffFile, "utf8").trimEnd(),
    diffFile,
    files: paths.slice(0, MAX_INLINE_PATHS).join("\n"),
    unlisted,
    binary: some(change.binary.map(oneLine), 50),
    pathsFile,
    base: start.base,
    instructionFiles: matter.instructionFiles.length > 0,
  };
}

export function matterOfSession(
  session: Session,
  { work, instructionFiles }: Pick<Matter, "work" | "instructionFiles">,
): Matter {
  const { kind, evidence } = session;
  const facts = {
    ...taskOf(session),
    claims: head(reportsOf(session).flatMap(describeClaims).join("\n"), MAX_CLAIMS_BYTES),
    artifacts: some(session.artifacts.map(oneLine), 20),
    plan: planFiles(session).map(({ file, text }) => ({
      file,
      text: Buffer.byteLength(text) <= MAX_INLINE_BYTES && text,
    })),
    measured: evidence && kind !== "plan" ? measured(evidence) : [],
    weakened: evidence?.originalChecks?.failed.map(({ text, failure }) => `"${oneLine(text)}" ${ends(failure, 3000)}`),
    restored: some(evidence?.originalChecks?.files.map(oneLine) ?? [], 20),
    triggers: session.triggers,
    criteria: allCriteria(session).map(reveal),
    earlierFindings: standingFindings(session.reviews).map(describeFinding),
  };
  return { work, instructionFiles, subject: reviewSubject(session), facts };
}

/** Stands for all that a verdict on a session rests on. The author's words count only where they are all of its work. */
export function reviewSubject(session: Session): string {
  const { packet, followUps = [] } = taskOf(session);
  const said = [...(session.batch ? [packet] : []), ...followUps.map(({ text }) => text)].filter(
    (text) => text !== CARRY_ON,
  );
  // Saying a thing again changes nothing, unless something else was said in between, which it may take back.
  const wishes = said.filter((text, index) => said.lastIndexOf(text) === index);
  const artifacts = session.artifacts.map((file) => digest([file, readUntrusted(file, MAX_ARTIFACT_BYTES)]));
  const { result, report } = session.accepted?.report ?? {};
  const answer = hasChange(session) ? [] : [result?.summary, report];
  const plan = planFiles(session);
  return digest([session.work?.tree, wishes, allCriteria(session), artifacts, answer, ...plan]);
}

/** What the author reported. A batch has an author for each task on its stack. */
export function reportsOf({ accepted, batch }: Session): Report[] {
  const reports = batch ? batch.stack.map(({ session }) => readSession(session).accepted) : [accepted];
  return reports.flatMap((each) => each?.report ?? []);
}

function taskOf(session: Session): Partial<ReturnType<typeof managerMessages>> {
  // Work that was made without the runner had none.
  if (session.kind === "check") return {};
  const { packet, followUps } = managerMessages(session);
  // Each run of a batch brings its whole file again.
  return session.batch ? { packet: followUps.at(-1)?.text ?? packet } : { packet, followUps };
}

function describeClaims({ result, report }: Report): string[] {
  return [
    `Summary: ${result.summary}`,
    ...(result.status === "success" ? [] : [`Status: ${result.status}`]),
    ...(report?.what_was_done ? [`What was done: ${report.what_was_done}`] : []),
    ...(report?.key_decisions ?? []).map((text) => `Decision: ${text}`),
    ...(report?.risks_identified ?? []).map((text) => `Risk: ${text}`),
    ...(report?.disputes ?? []).map(({ item, reason }) => `Disputes item ${item}: ${reason}`),
    ...(report?.no_request ?? []).map((item) => `Lists item ${item} as a remark with no request`),
  ];
}

/** A plan as it is on disk now, which the user may have edited. */
export function planFiles({ id, kind }: Session): { file: string; text: string }[] {
  return (kind === "plan" ? (["TODO.md", "tasks.toml"] as const) : [])
    .map((name) => planFile(id, name))
    .map((file) => ({ file, text: normalizeSaved(untrustedText(file, MAX_ARTIFACT_BYTES) ?? "").trim() }))
    .filter(({ text }) => text !== "");
}

function measured(evidence: Evidence): string[] {
  const { work, outOfScope, hooks, checks, originalChecks } = evidence;
  const { files, added, removed } = work.change;
  const within = outOfScope.length === 0 ? ", all within the scope's paths" : "";
  return [
    `${count(files.length, "file")} changed (+${added} -${removed})${within}.`,
    ...(hooks === "passed" ? ["The git hooks passed."] : []),
    ...(checks.length > 0 ? checks.filter(({ passed }) => passed).map(describe) : ["No check was run."]),
    ...failures(evidence).map(({ message }) => ends(oneLine(message), 1000)),
    ...(originalChecks?.failed.length === 0
      ? [`The checks also pass with ${some(originalChecks.files.map(oneLine), 20)} as at the base.`]
      : []),
  ];
}

function describe({ text, passedOnBase }: CheckResult): string {
  const before =
    passedOnBase === undefined
      ? ""
      : passedOnBase
        ? ", as it did without the change"
        : ", and failed without the change";
  return `The check "${oneLine(text)}" passes${before}.`;
}
