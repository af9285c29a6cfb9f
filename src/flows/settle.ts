// What the manager does with a finished session: `csa land` and `csa decide`.

import type { Reason } from "../contracts/decision.ts";
import type { Admitted, RequestOf } from "../contracts/request.ts";
import { failures } from "../decision/failures.ts";
import { measure } from "../evidence/measure.ts";
import type { Decided } from "../session/events.ts";
import { isOpinion } from "../session/kinds/opinion.ts";
import { hasNoWork } from "../session/kinds/pull-request.ts";
import { hasStoredApproval, storeOwnApproval, storeWithdrawal } from "../session/receipt.ts";
import { Recorder } from "../session/record.ts";
import { awaitsLanding, hasChange, type Session } from "../session/session.ts";
import { claim, close, type Turn, takeTurn } from "../session/turn.ts";
import { UserError } from "../system/errors.ts";
import { ownIdentity } from "../system/identity.ts";
import { redact } from "../system/secrets.ts";
import { oneLine } from "../system/text.ts";
import { userCaller } from "../workspace/caller.ts";
import { reservedSlot, unreserve } from "../workspace/pool.ts";
import { approveBatch } from "./batch/settle.ts";
import { recordEvidence, subjectOf } from "./evidence.ts";
import { landApproved } from "./land/land.ts";
import { nothingToLand, settleOpinion } from "./review/settle.ts";
import { rescue } from "./save.ts";
import { settingOf, supervise } from "./supervise.ts";

type Body = (turn: Turn) => Promise<Decided>;

export function land(id: string): Promise<Admitted> {
  return resume(id, "land", ({ session }) => {
    if (isOpinion(session)) throw nothingToLand(session);
    if (session.kind === "pr") throw hasNoWork(session, 1);
    requireLayer1(session);
    if (!session.approval) {
      const state = `${session.ruling?.decision} (${session.ruling?.reasons[0]?.code})`;
      throw new UserError(
        `Only approved work lands, and session ${id} ended in ${state}.`,
        `Follow it up with \`csa run --session ${id}\`, or settle it with \`csa decide\`.`,
        1,
      );
    }
    if (!awaitsLanding(session)) return undefined;
    return (turn) => landApproved(turn, userCaller(turn.site.repository), { sameBranch: false });
  });
}

export function decideAsManager({ session: id, decision, reason }: RequestOf<"decide">): Promise<Admitted> {
  const stated: Reason = { code: "manager_decision", message: oneLine(redact(reason)) };
  return resume(id, "decide", (record) => {
    const { session } = record;
    if (isOpinion(session)) return settleOpinion(record, decision, stated);
    if (decision === "approve") {
      if (session.kind === "pr") throw hasNoWork(session, 1);
      requireLayer1(session);
      if (session.kind === "batch") return approveBatch(record, stated);
      if (session.attempts === 0 && !session.work)
        throw new UserError(`Session ${id} has no work to approve.`, `Carry on with \`csa run --session ${id}\`.`, 1);
      if (!session.approval) return (turn) => approve(turn, stated);
      if (session.ruling?.decision !== "approve") close(record, session.approval);
      return undefined;
    }
    if (session.landed)
      throw new UserError(`Session ${id} has landed already.`, "Undo it with `git revert`, or with a follow-up.", 1);
    const slot = reservedSlot(session);
    if (slot) unreserve(slot);
    const ruling: Decided = { decision, reasons: [stated], by: "manager" };
    if (hasStoredApproval(session)) return (turn) => storeWithdrawal(turn.record, turn.site.repository, ruling);
    close(record, ruling);
    return undefined;
  });
}

async function approve(turn: Turn, stated: Reason): Promise<Decided> {
  const { site, record } = turn;
  const overruled = (record.session.ruling?.reasons ?? []).filter(({ code }) => code !== "manager_decision");
  await rescue(turn);
  const { work, triggers } = record.session;
  if (!work) throw new Error("No work was saved.");
  let { evidence } = record.session;
  // A hook that failed may have been mended since.
  if (evidence?.hooks !== "passed" && evidence?.hooks !== "none") {
    const measured = await measure(site, { ...subjectOf(record.session, work), thorough: true });
    evidence = { ...measured, falseClaims: evidence?.falseClaims ?? [] };
    await recordEvidence(turn, { evidence, triggers });
  }

  const found = failures(evidence);
  if (typeof evidence.hooks === "object" || (evidence.hooks === "skipped" && hasChange(record.session))) {
    const message = "A manager cannot overrule the git hooks, and they have not passed.";
    return { decision: "reject", reasons: [{ code: "hook_failed", message }, ...found], by: "runner" };
  }
  const others = overruled.filter(
    ({ code }) => !["hook_failed", "preexisting_failure", ...found.map((reason) => reason.code)].includes(code),
  );
  const ruling: Decided = { decision: "approve", reasons: [stated, ...found, ...others], by: "manager" };
  record.append({ type: "approved", ruling });
  if (record.session.kind === "check") await storeOwnApproval(record, site.repository);
  return ruling;
}

/** Takes up a finished session under the settings of its last dispatch. `plan` returns what is left to do, if anything. */
async function resume(
  id: string,
  purpose: "decide" | "land",
  plan: (record: Recorder) => Body | undefined,
): Promise<Admitted> {
  const release = await claim(id, purpose === "land" ? 1 : 2);
  try {
    const record = new Recorder(id);
    const body = plan(record);
    if (body) {
      const setting = await settingOf(record.session);
      record.append({ type: "resumed", supervisor: ownIdentity(), purpose });
      void supervise(takeTurn(record, setting, body), [release]);
    } else release();
    return { session: id, joined: false, notes: [] };
  } catch (error) {
    release();
    throw error;
  }
}

/** A child has met neither hooks, gate nor review. */
function requireLayer1({ id, parent, depth }: Session): void {
  if (depth > 1)
    throw new UserError(
      `Session ${id} is a child, whose work counts only as part of its parent's.`,
      `See \`csa session result ${parent}\`.`,
      1,
    );
}
