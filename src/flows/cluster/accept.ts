// The caller's side of a result. Temporal and the remote only deliver it: what counts is a trusted key's receipt for the exact tree.

import { passOverUntrusted, Untrusted, unpack } from "../../cluster/parcel.ts";
import type { News } from "../../cluster/protocol.ts";
import { isCommitId, Remote } from "../../cluster/remote.ts";
import { callersId } from "../../cluster/spec.ts";
import type { Reason } from "../../contracts/decision.ts";
import type { Layer } from "../../contracts/evidence.ts";
import { usageAdded } from "../../contracts/usage.ts";
import { openEnvelope } from "../../receipt/envelope.ts";
import { keyLine, keyring, signingKey } from "../../receipt/key.ts";
import { type Batch, type BatchEvent, topOf } from "../../session/kinds/batch.ts";
import { findSession } from "../../session/record.ts";
import type { Session } from "../../session/session.ts";
import { type Turn, withClaim } from "../../session/turn.ts";
import { git } from "../../system/git.ts";
import { keep } from "../../workspace/objects.ts";
import { hasChangeFor, troubleOf, withdraw } from "../batch/outcome.ts";
import { type Account, importAccount, newestAccount, openAccount, type Post } from "./account.ts";
import type { StackedParcel } from "./stack.ts";

type Ending = Omit<Extract<BatchEvent, { type: "task_ended" }>, "type" | "name">;

export function postOf({ site }: Turn, url: string): Post {
  const { session: batch, repository, config, start } = site;
  const key = signingKey(config);
  const trusted = keyring([...config.verify.keys, keyLine(key)]);
  return { batch, repository, config, start, key, trusted, remote: new Remote(repository, url, batch) };
}

/** Records how these tasks have ended. False if the cluster's stack now has a commit that the caller's lacks. */
export async function accept(turn: Turn, post: Post, ended: News["ended"]): Promise<boolean> {
  const batch = (): Batch => turn.record.session.batch as Batch;
  const fresh = ended.filter(({ task }) => batch().tasks[task]?.decision === null);
  await post.remote.fetch(fresh.flatMap(({ account, stacked, refusal }) => [account, stacked, refusal]));
  let whole = true;
  for (const standing of fresh) {
    const { name = "", key = "", done } = batch().tasks[standing.task] ?? {};
    if (done) {
      turn.record.append({ type: "task_ended", name, decision: "approve" });
      continue;
    }
    const id = batch().sessions[key] ?? "";
    const ending = await endingOf(turn, post, id, standing).catch((error): Ending => {
      if (!(error instanceof Untrusted)) throw error;
      whole &&= !standing.stacked;
      return { decision: "escalate", reason: { code: "untrusted_result", message: `${error.message} ${error.fix}` } };
    });
    turn.record.append({ type: "task_started", name, session: id });
    turn.record.append({ type: "task_ended", name, ...ending });
  }
  return whole;
}

/** Fetches the work of the tasks whose end was not heard, so that the next run goes on from it. */
export async function salvage(turn: Turn, post: Post, wanted = (_id: string) => true): Promise<void> {
  const { tasks, sessions } = turn.record.session.batch as Batch;
  const open = tasks.filter(({ key, decision }) => decision === null && wanted(sessions[key] ?? ""));
  if (open.length === 0) return;
  const sent = await post.remote.list(post.start.base);
  for (const { name, key } of open) {
    const id = sessions[key] ?? "";
    const [parcel, account] = (await newestAccount(post, id, sent)) ?? [];
    if (!parcel || !account || account.serial <= (findSession(id)?.posted?.serial ?? 0)) continue;
    const taken = await take(turn, post, id, parcel, account).catch(passOverUntrusted);
    if (taken) turn.record.append({ type: "task_started", name, session: id });
  }
}

async function endingOf(turn: Turn, post: Post, id: string, standing: News["ended"][number]): Promise<Ending> {
  const { remote, trusted, repository } = post;
  const { decision = "escalate", account, stacked, refusal } = standing;
  const session = account ? await take(turn, post, id, account, await openAccount(post, id, account)) : undefined;
  if (refusal) {
    const reasons = await unpack<Reason[]>(remote, refusal, `refusal/${id}`, trusted);
    if (decision === "reject" && session?.approval) await withdraw(id, reasons);
    return { decision: decision === "reject" ? decision : "escalate", reason: reasons[0] };
  }
  if (session?.ruling?.decision !== decision && !session?.approval)
    throw new Untrusted("The result is not the one that was signed.");
  if (!session.approval) return { decision, reason: troubleOf(session) };

  const top = topOf(turn.record.session.batch as Batch, post.start);
  if (!stacked) {
    if (await hasChangeFor(repository, session, top.commit))
      throw new Untrusted("The change was never checked on the stack.");
    return { decision: "approve" };
  }
  const { onto, layer } = await unpack<StackedParcel>(remote, stacked, `stacked/${id}`, trusted);
  if (onto.commit !== top.commit) throw new Untrusted("It was stacked on a result that was refused.");
  if (!layer) return { decision: "approve" };
  await requireLayer(post, session, { ...layer, parent: top });
  await keep(repository, id, "stacked", layer.evidence.work.commit);
  return { decision: "approve", layer: { ...layer, parent: top } };
}

async function take({ record }: Turn, post: Post, id: string, parcel: string, account: Account): Promise<Session> {
  const before = findSession(id);
  record.append({ type: "delegated", child: id });
  if (before?.posted?.parcel === parcel) return before;
  const { approval, work } = account.carried;
  if (approval) requireReceipt(post, account.receipt, { id, base: account.start.baseTree, tree: work?.tree });
  const session = await withClaim(id, () => importAccount(post, id, parcel, account));
  if (work) await keep(post.repository, id, `attempt-${session.attempts}`, work.commit);
  for (const commit of session.setAside) await keep(post.repository, id, `aside/${commit.slice(0, 10)}`, commit);
  const usage = usageAdded(before?.usage ?? {}, account.carried.usage);
  if (usage) record.append({ type: "spent", usage });
  return session;
}

async function requireLayer(post: Post, { id, work }: Session, layer: Layer): Promise<void> {
  const { commit, tree } = layer.evidence.work;
  requireReceipt(post, layer.receipt, { id, base: layer.parent.tree, tree });
  const shape = isCommitId(commit) && (await git(post.repository, ["rev-parse", `${commit}^{tree}`, `${commit}^@`]));
  if (shape !== `${tree}\n${layer.parent.commit}` || layer.session !== id || layer.approved !== work?.tree)
    throw new Untrusted("The commit is not the one that its receipt is for.");
}

function requireReceipt({ trusted }: Post, envelope = "", wanted: { id: string; base: string; tree?: string }): void {
  const opened = openEnvelope(envelope, trusted);
  if ("refusal" in opened) throw new Untrusted(`The result's receipt ${opened.problem}.`);
  const { session, decision, base_tree, result_tree } = opened.receipt;
  if (
    callersId(session) !== wanted.id ||
    decision !== "approve" ||
    base_tree !== wanted.base ||
    result_tree !== wanted.tree
  )
    throw new Untrusted("The result's receipt does not approve this tree.");
}
