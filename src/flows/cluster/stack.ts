// A worker's part in the merge queue: the local batch's merge and check, with a receipt for what passes.

import { pack, Untrusted } from "../../cluster/parcel.ts";
import type { Activities, Change, Refused } from "../../cluster/protocol.ts";
import { callersId } from "../../cluster/spec.ts";
import type { Layer, Tip } from "../../contracts/evidence.ts";
import type { Refusal, Stacker } from "../../graph/merge-queue.ts";
import { signReceipt } from "../../session/receipt.ts";
import { Recorder } from "../../session/record.ts";
import type { Session } from "../../session/session.ts";
import { turnOf } from "../../session/turn.ts";
import { git } from "../../system/git.ts";
import { tieLifeline } from "../../system/lifeline.ts";
import { findSandbox } from "../../system/sandbox/find.ts";
import { ownLayer, type Stacked, stackerAt } from "../land/stacker.ts";
import type { Branch } from "./checkout.ts";
import { holding, receive, sendRefusal, taskOf } from "./run-task.ts";

/** The content of a `stacked` parcel. It has no layer if the stack had the change already. */
export interface StackedParcel {
  onto: Tip;
  layer?: Layer;
}

export async function mergeTask(
  branch: Branch,
  change: Change,
  onto: Tip,
  signal: AbortSignal,
): Promise<Tip | Refused> {
  await branch.remote.fetch([onto.commit, change.account]);
  return withStacker(branch, change, signal, async (stacker, session) => {
    const merged = await stacker.merge(ownLayer(session), onto);
    if (!("reasons" in merged) && merged.commit !== onto.commit) await branch.remote.send(merged.commit);
    return merged;
  });
}

export async function checkTask(
  branch: Branch,
  change: Change,
  commit: { onto: Tip; merged: Tip },
  signal: AbortSignal,
): ReturnType<Activities["check"]> {
  const { remote, repository, key, config } = branch;
  const { onto, merged } = commit;
  await remote.fetch([onto.commit, merged.commit, change.account]);
  return withStacker(branch, change, signal, async (stacker, session) => {
    // This worker signs for the tree, so it takes nobody's word for what the merge gives.
    const own = ownLayer(session);
    const [again, trees] = await Promise.all([
      stacker.merge(own, onto),
      git(repository, ["rev-parse", `${onto.commit}^{tree}`, `${merged.commit}^{tree}`]),
    ]);
    if ("reasons" in again || trees !== `${onto.tree}\n${again.tree}` || again.tree !== merged.tree)
      throw new Untrusted("A worker merged the change into something else than it gives.");
    const passed = await stacker.check(own, commit, signal);
    if ("reasons" in passed) return passed;

    const confinement = config.sandbox.enabled ? session.confinement : "none";
    const id = callersId(session.id);
    const signer = { ...session, id, parent: branch.batch, confinement, task: { ...session.task, config } };
    const layer = passed.layer &&
      session.approval && {
        ...passed.layer,
        session: id,
        receipt: signReceipt(
          { session: signer, baseTree: onto.tree, evidence: passed.layer.evidence },
          session.approval,
        ).envelope,
      };
    const content: StackedParcel = { onto, layer };
    const stacked = await pack(remote, { label: `stacked/${id}`, content, code: [passed.commit], key });
    await remote.send(stacked);
    return { commit: passed.commit, tree: passed.tree, stacked };
  });
}

async function withStacker<Passed extends Tip>(
  branch: Branch,
  { task, account }: Change,
  signal: AbortSignal,
  action: (stacker: Stacker<Layer, Stacked>, session: Session) => Promise<Passed | Refusal>,
): Promise<Passed | Refused> {
  const { repository, config, start } = branch;
  const { session: id } = taskOf(branch, task);
  const session = await receive(branch, id, account);
  if (!session.approval) throw new Untrusted("A worker called a task approved that is not.");
  const sandbox = await findSandbox(config.sandbox.enabled);
  if (!sandbox.endsDescendants) tieLifeline();
  // The lock is also what tells the next command to end these checks, should the worker die.
  const outcome = await holding(id, async () => {
    const { site, live } = turnOf(new Recorder(id), { repository, sandbox, signal });
    return action(stackerAt({ ...site, config, start }), session).finally(() => live.close());
  });
  return "reasons" in outcome ? { refusal: await sendRefusal(branch, id, outcome.reasons) } : outcome;
}
