// How a commit stands, in words: why it is not covered, and what to run. Pure.
import type { CommitVerification } from "../contracts/verification.ts";
import { count, shellWord } from "../system/text.ts";
import { type Commit, UNSHALLOW } from "./commits.ts";
import type { Cover } from "./cover.ts";
import type { Refusal } from "./policy.ts";
import { FETCHED_REF, RECEIPTS_REF } from "./store.ts";

const FETCH = `git fetch origin +${RECEIPTS_REF}:${FETCHED_REF}`;

export interface Circumstances {
  /** Whether carrying over is refused. */
  exact: boolean;
  /** Whether the checks are about to run again. */
  rerun: boolean;
  /** Whether the clone has any receipts. */
  fetched: boolean;
  shallow: boolean;
}

type Finding = Pick<CommitVerification, "status" | "message"> & Partial<Pick<CommitVerification, "fix" | "receipts">>;

/** `cover` is absent for a commit that changes nothing of its own. */
export function explainCommit(commit: Commit, cover: Cover | undefined, given: Circumstances): CommitVerification {
  const { status, message, fix = null, receipts = [] } = find(commit, cover, given);
  return { commit: commit.id, subject: commit.subject, covered: fix === null, status, message, fix, receipts };
}

export function trust(signer: string | undefined): string {
  return `If you know whose it is, add "${signer}" to \`keys\` under [verify] in csa.toml on the base branch, or pass --key.`;
}

function find({ id, tree, parents }: Commit, cover: Cover | undefined, given: Circumstances): Finding {
  const merge = parents.length > 1;
  if (!cover && merge) return { status: "merge", message: "A merge that adds nothing of its own." };
  if (!cover) return { status: "empty", message: "It changes no file." };
  const fix = `Run: ${checking(id)}`;
  if (cover.how !== "none") {
    const { how, receipts } = cover;
    const approved = `approved in session ${receipts[0]?.session}`;
    if (how === "exact") return { status: "exact", message: `These very files were ${approved}.`, receipts };
    const what =
      how === "rebased"
        ? `the same change was ${approved} on another base`
        : `it squashes ${count(receipts.length, "approved change")}`;
    if (given.exact) return { status: "not_exact", message: `Only carried over, which --exact refuses: ${what}.`, fix };
    const checkedHere = given.rerun || receipts.at(-1)?.result_tree === tree;
    const caution = checkedHere
      ? ""
      : " Its checks passed on the old base, and have not run on these files: --rerun runs them.";
    return { status: "carried_over", message: `Carried over: ${what}.${caution}`, receipts };
  }

  if (cover.refused) return refused(id, cover.refused);
  if (merge) {
    const message = "No receipt, and this merge has changes of its own, such as a resolved conflict.";
    return {
      status: "no_receipt",
      message,
      fix: given.shallow ? `${UNSHALLOW}\nIf that is not it: ${checking(id)}` : fix,
    };
  }
  if (!given.fetched) {
    const message = `No receipt: this clone has none at all, as ${RECEIPTS_REF} was not fetched or never pushed.`;
    return { status: "not_fetched", message, fix: `Run: ${FETCH}\nIf there are none: ${checking(id)}` };
  }
  if (cover.sibling) {
    const message = `Changed after approval: session ${cover.sibling.session} approved other files on its parent, and these have no receipt.`;
    return { status: "changed", message, fix };
  }
  const unsent = `If it has one elsewhere, run csa push there, and here: ${FETCH}`;
  return { status: "no_receipt", message: "No receipt.", fix: `${fix}\n${unsent}` };
}

function refused(id: string, { refusal, problem, signer, missing }: Refusal): Finding {
  const message = `${refusal === "gate_missing" ? "Gate missing: its" : "Its"} receipt ${problem}.`;
  return { status: refusal, message, fix: refusal === "unknown_key" ? trust(signer) : `Run: ${checking(id, missing)}` };
}

/** The checkout's own csa.toml may lack the gate, so its commands are spelled out. */
function checking(id: string, gate: readonly string[] = []): string {
  const flags = gate.map((command) => ` --done-when ${shellWord(`\`${command}\` passes`)}`).join("");
  return `csa check --commit ${id.slice(0, 10)}${flags} && csa push`;
}
