import type { Reason } from "../../contracts/decision.ts";
import type { Decided } from "../../session/events.ts";
import type { Recorder } from "../../session/record.ts";
import { close } from "../../session/turn.ts";
import { UserError } from "../../system/errors.ts";

/** The manager may overrule what was said of a batch as a whole. Its tasks are settled one by one. */
export function approveBatch(record: Recorder, stated: Reason): undefined {
  const { id, batch, work, ruling, approval } = record.session;
  if (!work || !batch?.tasks.every(({ decision }) => decision === "approve")) {
    throw new UserError(
      `Batch ${id} is approved only when all its tasks are.`,
      `Settle each task by its own id, then run \`${batch?.again ?? "csa batch"}\` again. \`csa land ${id}\` lands those that are approved.`,
      1,
    );
  }
  const overruled = ruling?.reasons.filter(({ code }) => code !== "manager_decision") ?? [];
  const decided: Decided =
    approval?.decision === "approve"
      ? approval
      : { decision: "approve", reasons: [stated, ...overruled], by: "manager" };
  record.append({ type: "approved", ruling: decided });
  close(record, decided);
  return undefined;
}
