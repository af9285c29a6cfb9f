// What a repository asks of a receipt, and whether one meets that. Pure.
import * as z from "zod";
import { configSchema } from "../contracts/config.ts";
import type { Receipt, ReceiptCheck } from "../contracts/receipt.ts";
import { validate } from "../contracts/validate.ts";
import type { REFUSALS } from "../contracts/verification.ts";
import { sha256 } from "../system/digest.ts";
import { UserError } from "../system/errors.ts";
import { oneLine, some } from "../system/text.ts";
import { parseToml } from "../system/toml.ts";

const { gate, setup, copy, check_network, timeout } = configSchema.shape.run.unwrap().shape;

/** How to run checks again. Without their defaults, so that the user's config still counts. */
const forRerun = z.object({
  setup,
  copy: copy.unwrap(),
  check_network: check_network.unwrap(),
  timeout: timeout.unwrap(),
});

/** A later release's keys are passed over, except under [verify], where one may be a stricter rule. */
const settingsSchema = z.object({
  run: forRerun.partial().extend({ gate }).prefault({}),
  verify: configSchema.shape.verify,
});

export type Settings = z.infer<typeof settingsSchema>;

export interface Refusal {
  refusal: (typeof REFUSALS)[number];
  /** Worded to follow "The receipt". */
  problem: string;
  signer?: string;
  /** The commands of the gate that it does not show. */
  missing?: string[];
}

/** The part of a csa.toml that verification reads. `name` says where the text is from. */
export function readSettings(text: string, name: string): Settings {
  const parsed = parseToml(text);
  const valid = parsed.ok ? validate(settingsSchema, parsed.value) : parsed;
  if (valid.ok) return valid.value;
  throw new UserError(
    `${name} cannot be read: ${valid.problem}`,
    "Correct it on that branch, or upgrade csa-runner if the file is for a later release.",
  );
}

/** Why a receipt with a good signature covers no commit, if it does not. */
export function objection(receipt: Receipt, { run, verify }: Settings): Refusal | undefined {
  const { session, kind, depth, decision, decided_by } = receipt;
  const refuse = (refusal: Refusal["refusal"], problem: string): Refusal => ({
    refusal,
    problem: `of session ${session} ${problem}`,
  });
  if (decision !== "approve") return refuse("not_approved", `records ${decision}, not approve`);
  if (depth > 1) return refuse("not_approved", "is a child's, which has met neither hooks, gate nor review");
  if (kind !== "run" && kind !== "check")
    return refuse("not_approved", `is for a ${oneLine(kind)}, and only a run or a check covers a commit`);
  if (decided_by === "manager" && !verify.overrides)
    return refuse("override", "records a manager's override, which counts only with `overrides = true` under [verify]");
  const missing = run.gate.filter((command) => !receipt.checks.some((check) => check.passed && isGate(check, command)));
  const named = some(missing.map((command) => `"${oneLine(command)}"`));
  return missing.length > 0
    ? { ...refuse("gate_missing", `does not show that the gate passed: ${named}`), missing }
    : undefined;
}

/** Whether the manager has discarded the work, or a review has blocked it, since this approval. A follow-up's rejection leaves what landed before it. */
export function withdraws(later: Receipt, approval: Receipt): boolean {
  return (
    later.decision === "reject" &&
    later.session === approval.session &&
    later.change.digest === approval.change.digest &&
    later.signer === approval.signer &&
    later.signed_at >= approval.signed_at
  );
}

/** The digest stands in for a command that had to be redacted. */
export function isGate({ command, exit_code, redacted, gate }: ReceiptCheck, configured: string): boolean {
  const wanted = configured.trim();
  return exit_code === 0 && ((!redacted && command?.trim() === wanted) || gate === sha256(wanted));
}
