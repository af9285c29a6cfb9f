// `csa verify FILE`: one receipt, or a bare result.toml.
import fs from "node:fs";
import { readUserConfig } from "../../contracts/read-config.ts";
import { findReport } from "../../contracts/read-report.ts";
import { MAX_RECEIPT_BYTES, type Receipt } from "../../contracts/receipt.ts";
import type { FileVerification, Rerun, VerifyRequest } from "../../contracts/verification.ts";
import { asPushed, fileAt } from "../../receipt/commits.ts";
import { openEnvelope } from "../../receipt/envelope.ts";
import { trust } from "../../receipt/explain.ts";
import { keyFile, keyring, MAX_KEY_BYTES } from "../../receipt/key.ts";
import { objection, readSettings, type Settings } from "../../receipt/policy.ts";
import { UserError } from "../../system/errors.ts";
import { canAccess, readUntrusted, realPath, untrustedText } from "../../system/files.ts";
import { type Checkout, git, objectId, tryGit } from "../../system/git.ts";
import { count, normalizeSaved } from "../../system/text.ts";
import { describeFailures, withRerunner } from "./rerun.ts";

/** `keys` are lines of `csa key`. */
export async function verifyFile(
  request: VerifyRequest & { file: string },
  signal?: AbortSignal,
): Promise<FileVerification> {
  const { file, nonce } = request;
  const content = readUntrusted(realPath(file), MAX_RECEIPT_BYTES);
  if (!content) throw new UserError(`There is no file ${file}.`, "For a range of commits, pass --range A..B.");
  const text = "text" in content ? normalizeSaved(content.text) : "";
  const isReceipt = /^\s*\{/.test(text) || file.endsWith(".json");
  if (!isReceipt && request.rerun)
    throw new UserError("A result.toml holds no checks to run again.", "Leave out --rerun, or give a receipt.");
  if (isReceipt && nonce !== undefined)
    throw new UserError("A receipt has no nonce.", "Leave out --nonce, or give a result.toml.");
  if (!isReceipt) return verifyReport(file, nonce ?? process.env.CSA_RESULT_TOML_ATTEMPT_NONCE);
  if ("problem" in content) return refused("receipt", "malformed", `The receipt was refused: ${content.problem}.`);
  return verifyReceipt(text, request, signal);
}

function verifyReport(file: string, nonce: string | undefined): FileVerification {
  const { reading } = findReport([file], nonce ?? "");
  if (!nonce && !("refusal" in reading && reading.refusal.code === "report_invalid"))
    throw new UserError("A result.toml is verified against its attempt's nonce.", "Pass --nonce.");
  if ("refusal" in reading) return refused("report", reading.refusal.code, reading.refusal.message);
  const message = `The report is well formed and bears the nonce. Its status, ${reading.report.result.status}, is a claim.`;
  return { kind: "report", verified: true, message, code: null, fix: null };
}

async function verifyReceipt(text: string, request: VerifyRequest, signal?: AbortSignal): Promise<FileVerification> {
  const at = asPushed({ root: request.cwd });
  const head = (await objectId(at, "HEAD")) ?? "";
  const settings = readSettings((head && (await fileAt(at, head, "csa.toml"))) || "", "csa.toml at HEAD");
  const opened = openEnvelope(
    text,
    keyring([...settings.verify.keys, ...(request.keys?.length ? request.keys : usersKeys())]),
  );
  if ("refusal" in opened) {
    const fix = opened.refusal === "unknown_key" ? trust(opened.signer) : null;
    return { ...refused("receipt", opened.refusal, `The receipt ${opened.problem}.`), fix };
  }

  const { receipt } = opened;
  const { session, decision, decided_by, result_tree, checks } = receipt;
  const passed = `${checks.filter((check) => check.passed).length} of ${count(checks.length, "check")} passed`;
  const told = `The signature is good. Session ${session} ended in ${decision}, by the ${decided_by}, for the tree ${result_tree}: ${passed}.`;
  if (decision !== "approve") return { ...refused("receipt", "not_approved", told), receipt };
  const against = objection(receipt, settings);
  const message = against ? `${told} It covers no commit here: the receipt ${against.problem}.` : told;
  const rerun = request.rerun ? await rerunOn(at, receipt, { ...request, head, settings, signal }) : undefined;
  if (rerun?.failed.length) return { ...refused("receipt", "check_failed", describeFailures(rerun)), receipt, rerun };
  return { kind: "receipt", verified: true, message, code: null, fix: null, receipt, rerun };
}

/** Their own, which is not made for this, and those that their config trusts. */
function usersKeys(): string[] {
  const config = readUserConfig();
  const own = canAccess(keyFile(config), fs.constants.R_OK) && untrustedText(realPath(keyFile(config)), MAX_KEY_BYTES);
  return [...(own ? [own] : []), ...config.verify.keys];
}

async function rerunOn(
  at: Checkout,
  receipt: Receipt,
  { head, ...conditions }: { head: string; settings: Settings; unconfined?: boolean; signal?: AbortSignal },
): Promise<Rerun> {
  const tree = receipt.result_tree;
  if (!head || (await tryGit(at, ["cat-file", "-e", tree])).exitCode !== 0)
    throw new UserError(`The receipt's tree ${tree} is not here.`, "Run this in a clone that has the commit.");
  const commit = await git(at, ["commit-tree", "--no-gpg-sign", "-p", head, "-m", "Run the checks again", tree]);
  // The receipt makes no claim about this checkout's gate.
  const settings = { ...conditions.settings, run: { ...conditions.settings.run, gate: [] } };
  return withRerunner({ ...conditions, settings, root: at.root, origin: head }, (run) => run(commit, [receipt]));
}

function refused(kind: FileVerification["kind"], code: string, message: string): FileVerification {
  return { kind, verified: false, message, code, fix: null };
}
