import fs from "node:fs";
import path from "node:path";
import { nanoid } from "nanoid";
import type { CheckResult, Evidence } from "../../contracts/evidence.ts";
import { describeFinding, standingFindings } from "../../contracts/review.ts";
import { CARRY_ON, managerMessages } from "../../session/prompts.ts";
import { hasChange, type Session } from "../../session/session.ts";
import type { Turn } from "../../session/turn.ts";
import { digest } from "../../system/digest.ts";
import { readUntrusted } from "../../system/files.ts";
import { reveal } from "../../system/secrets.ts";
import { count, head, oneLine, some } from "../../system/text.ts";
import { writePatch } from "../../workspace/objects.ts";
import { allCriteria } from "../criteria.ts";

const MAX_INLINE_DIFF_BYTES = 60_000;
const MAX_CLAIMS_BYTES = 20_000;
const MAX_ARTIFACT_BYTES = 4 * 1024 * 1024;

/** The values for the reviewer's prompt. The diff is also left as a file in its session directory. */
export async function reviewMaterial({ site, record }: Turn, evidence: Evidence, sessionDir: string): Promise<object> {
  const { session } = record;
  const { commit, change } = evidence.work;
  const diffFile = path.join(sessionDir, "change.diff");
  fs.mkdirSync(sessionDir, { recursive: true });
  await writePatch(site.repository, site.start.base, commit, diffFile);
  const { result, report } = session.accepted?.report ?? {};
  const claims = [
    `Summary: ${result?.summary}`,
    `What was done: ${report?.what_was_done}`,
    ...(report?.key_decisions ?? []).map((text) => `Decision: ${text}`),
    ...(report?.risks_identified ?? []).map((text) => `Risk: ${text}`),
  ];
  return {
    ...managerMessages(session),
    // Unknown to the author, so that nothing it wrote can close a tag.
    fence: nanoid(8),
    claims: head(claims.join("\n"), MAX_CLAIMS_BYTES),
    measured: [
      `${count(change.files.length, "file")} changed (+${change.added} -${change.removed}), all within the scope's paths.`,
      ...(evidence.hooks === "passed" ? ["The git hooks passed."] : []),
      ...(evidence.checks.length > 0 ? evidence.checks.map(describe) : ["No check was run."]),
    ],
    triggers: session.triggers,
    criteria: allCriteria(session).map(reveal),
    changed: change.files.length > 0,
    diff: fs.statSync(diffFile).size <= MAX_INLINE_DIFF_BYTES && fs.readFileSync(diffFile, "utf8").trimEnd(),
    diffFile,
    files: change.files.map(oneLine).join("\n"),
    base: site.start.base,
    instructionFiles: evidence.instructionFiles.length > 0,
    earlierFindings: standingFindings(session.reviews).map(describeFinding),
    artifacts: some(session.artifacts.map(oneLine), 20),
  };
}

/** Stands for all that a verdict rests on. The author's words count only where they are all of its work. */
export function reviewSubject(session: Session): string {
  const said = managerMessages(session)
    .followUps.map(({ text }) => text)
    .filter((text) => text !== CARRY_ON);
  const artifacts = session.artifacts.map((file) => digest([file, readUntrusted(file, MAX_ARTIFACT_BYTES)]));
  const { result, report } = session.accepted?.report ?? {};
  const answer = hasChange(session) ? [] : [result?.summary, report];
  return digest([session.work?.tree, [...new Set(said)], allCriteria(session), artifacts, answer]);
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
