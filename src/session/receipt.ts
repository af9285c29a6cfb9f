// What a session's record shows, as a signed receipt.
import fs from "node:fs";
import type { Evidence } from "../contracts/evidence.ts";
import { type Signed, seal } from "../receipt/envelope.ts";
import { signingKey } from "../receipt/key.ts";
import { publishable, publishCheck } from "../receipt/publishable.ts";
import { storeReceipts } from "../receipt/store.ts";
import { sha256 } from "../system/digest.ts";
import { explain, messageOf } from "../system/errors.ts";
import { readText, writeWhole } from "../system/files.ts";
import { redact } from "../system/secrets.ts";
import { measureChange } from "../workspace/objects.ts";
import type { Repository } from "../workspace/repository.ts";
import type { Decided } from "./events.ts";
import { receiptFile, sessionPath } from "./paths.ts";
import { type Recorder, readSession } from "./record.ts";
import type { Session } from "./session.ts";

/** A session's change on one base, with what was measured on exactly the tree that results. */
export interface Attested {
  session: Session;
  baseTree: string;
  evidence: Evidence | undefined;
}

export function signReceipt({ session, baseTree, evidence }: Attested, ruling: Decided): Signed {
  const { id, parent, kind, depth, choice, attempts, accepted } = session;
  const work = evidence?.work ?? session.work;
  // A review has no work of its own, and binds what it judged.
  const judged = session.work?.tree ?? (session.opinion && session.reviews.at(-1)?.tree);
  const { files = [], added = 0, removed = 0, digest } = (work ?? (judged ? session.opinion : undefined))?.change ?? {};
  const hooks = evidence?.hooks ?? "skipped";
  const safe = (text: string): string => publishable(text, session.root).text;
  return seal(
    {
      signed_at: new Date().toISOString(),
      session: id,
      parent,
      kind,
      depth,
      decision: ruling.decision,
      decided_by: ruling.by,
      reasons: ruling.reasons.map(({ code }) => code),
      base_tree: baseTree,
      result_tree: work?.tree ?? judged ?? baseTree,
      change: { digest: files.length === 0 ? sha256("") : (digest ?? null), files: files.length, added, removed },
      merged_trees: session.task.check?.merged?.length ? session.task.check.merged : undefined,
      in_scope: evidence ? evidence.outOfScope.length === 0 : null,
      hooks: typeof hooks === "string" ? hooks : "failed",
      checks: (evidence?.checks ?? []).map((check) => publishCheck(session, check)),
      reviews: session.reviews
        .filter(({ tree }) => tree === judged)
        .map(({ tool, family, sameFamily, tree, verdict, findings }) => ({
          tool: safe(tool),
          family: safe(family),
          same_family: sameFamily,
          tree,
          verdict,
          findings: findings.length,
          findings_digest: sha256(JSON.stringify(findings)),
        })),
      author: choice ? { tool: safe(choice.tool), model: choice.model ? safe(choice.model) : null, attempts } : null,
      confinement: session.confinement,
      packets: session.messages.map(({ file }) => sha256(readText(sessionPath(id, file)) ?? "")),
      report: accepted ? sha256(JSON.stringify(accepted.report)) : null,
    },
    signingKey(session.task.config),
  );
}

/** Writes the receipt of a decision that is about to be recorded. False if there is none, which never costs the decision. */
export function writeReceipt(record: Recorder, ruling: Decided): boolean {
  const { session } = record;
  const file = receiptFile(session.id);
  // The landing has signed for the base that the work is now on.
  if (session.kind === "run" && session.landed && fs.existsSync(file)) return true;
  try {
    writeWhole(file, signReceipt(asMeasured(session), ruling).envelope);
    return true;
  } catch (error) {
    fs.rmSync(file, { force: true });
    record.append({ type: "noted", note: noReceipt(error) });
    return false;
  }
}

/**
 * Signs and stores, in one go, the receipts of approved work: a landing's, before its move, or a check's.
 * Returns those that it signed. If that fails, the brief says so, since the work is no worse for it.
 */
export async function storeApprovals(
  record: Recorder,
  repository: Repository,
  approved: readonly Attested[],
  signedElsewhere: readonly Signed[] = [],
): Promise<Signed[]> {
  try {
    const signed = [...signedElsewhere];
    for (const { session, baseTree, evidence } of approved) {
      if (!session.approval || !evidence || session.depth > 1) continue;
      const { work } = evidence;
      // A record from before there were receipts has no digest.
      const change = work.change.digest ? work.change : await measureChange(repository, baseTree, work.tree);
      const attested = { session, baseTree, evidence: { ...evidence, work: { ...work, change } } };
      signed.push(signReceipt(attested, session.approval));
    }
    // The files come first, since after a crash they tell which receipts to take back.
    for (const { receipt, envelope } of signed) writeWhole(receiptFile(receipt.session), envelope);
    await storeReceipts(repository, signed);
    return signed.slice(signedElsewhere.length);
  } catch (error) {
    record.append({ type: "noted", note: noReceipt(error) });
    return [];
  }
}

/** For a check, whose work is in the caller's files already. */
export async function storeOwnApproval(record: Recorder, repository: Repository): Promise<void> {
  await storeApprovals(record, repository, [asMeasured(record.session)]);
}

/** Whether a receipt would go on approving work that has not landed: a check's, or that of a landing which was cut short. */
export function hasStoredApproval({ kind, approval, move, root }: Session): boolean {
  return approval !== undefined && (kind === "check" || move !== undefined) && fs.existsSync(root);
}

/** Stores the rejection beside the approvals that it undoes, since other stores may have those. Returns the ruling. */
export async function storeWithdrawal(record: Recorder, repository: Repository, ruling: Decided): Promise<Decided> {
  const { session } = record;
  try {
    const under = session.children
      .map(readSession)
      .filter(({ depth, approval, landed }) => depth === 1 && approval && !landed);
    await storeReceipts(
      repository,
      [session, ...under].map((each) => signReceipt(asMeasured(each), ruling)),
    );
  } catch (error) {
    record.append({ type: "noted", note: `Its stored receipt still approves it. ${describeError(error)}` });
  }
  return ruling;
}

/** The session's change on the base that it was dispatched from. */
function asMeasured(session: Session): Attested {
  return { session, baseTree: session.task.start.baseTree, evidence: session.evidence };
}

function noReceipt(error: unknown): string {
  return `It has no receipt. ${describeError(error)}`;
}

function describeError(error: unknown): string {
  return redact(`${messageOf(error).trim()} ${explain(error)?.fix ?? ""}`.trim());
}
