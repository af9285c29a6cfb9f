import type { Layer, Move } from "../../contracts/evidence.ts";
import { landAmongLanes } from "../../org/lanes/landing.ts";
import { openEnvelope, type Signed } from "../../receipt/envelope.ts";
import { type Keyring, keyLine, keyring, signingKey } from "../../receipt/key.ts";
import { unstoreReceipts } from "../../receipt/store.ts";
import { receiptFile } from "../../session/paths.ts";
import { storeApprovals } from "../../session/receipt.ts";
import { findSession, readSession } from "../../session/record.ts";
import type { Session } from "../../session/session.ts";
import type { Turn } from "../../session/turn.ts";
import { ToolError } from "../../system/errors.ts";
import { readText } from "../../system/files.ts";
import { oneLine, some } from "../../system/text.ts";
import { type Caller, commitOf, type View } from "../../workspace/caller.ts";
import { restoreLfsContent } from "../../workspace/lfs.ts";
import { applyMove, inTheWay } from "../../workspace/move.ts";
import { changedPaths, commitMessage, commitTree, keep } from "../../workspace/objects.ts";
import { isOn, type Repository } from "../../workspace/repository.ts";
import type { Plan } from "./plan.ts";
import { seriesOf } from "./series.ts";

/** Moves the caller's files to the last of these layers, inside `withView`. Returns what is in the way, if anything is. */
export async function applyPlan(
  turn: Turn,
  caller: Caller,
  view: View,
  plan: Plan,
  layers: Layer[],
): Promise<string | undefined> {
  const { repository, session, signal } = turn.site;
  const top = layers.at(-1)?.evidence.work;
  const move: Move = { from: plan.onto, to: top?.tree ?? plan.onto, head: view.head };
  const blocked = await inTheWay(view, move);
  if (blocked.length > 0) return `Landing would overwrite ${some(blocked.map(oneLine))}, which git does not track.`;
  try {
    if (plan.as === "commit") Object.assign(move, await commitOnto(repository, view.head, layers));
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return `The commit could not be made: ${oneLine(error.message)}`;
  }
  const amongUncommitted = plan.as === "edits" && caller.repository !== undefined;
  // What the change replaces is in no commit of the user's, so it is kept where `csa session clean` does not look.
  if (amongUncommitted) await keep(repository, "before", session, await commitOf(view));

  const commit = move.commit ?? (plan.as === "edits" && top ? top.commit : view.head);
  const apply = async (): Promise<string | undefined> => {
    restoreLfsContent(repository);
    turn.record.append({ type: "landing", move });
    // Before the move, since a crash after it would leave commits that nothing vouches for.
    const stored = await storeReceiptsOf(turn, layers);
    const objection = await applyMove(caller, view, move, `csa: land ${session}`);
    if (objection !== undefined) {
      // The approval can still be withdrawn.
      await unstoreReceipts(repository, stored);
      return `git refused: ${oneLine(objection)}`;
    }
    turn.record.append({ type: "landed", as: plan.as, commit });
    const note = `It builds on uncommitted work, so it was not committed. Your files as they were: refs/csa/before/${session}.`;
    if (amongUncommitted) turn.record.append({ type: "noted", note });
    return undefined;
  };
  const paths = (): Promise<string[]> => changedPaths(repository, move.from, move.to);
  return caller.repository ? landAmongLanes(repository.root, { session, paths, signal }, apply) : apply();
}

/** A worker's receipt is stored too where the commit was checked again here, since its key may be the only one that CI trusts. */
function storeReceiptsOf({ site, record }: Turn, layers: Layer[]): Promise<Signed[]> {
  const attested = layers
    .filter(({ receipt }) => !receipt)
    .map(({ session, parent, evidence }) => ({ session: readSession(session), baseTree: parent.tree, evidence }));
  const trusted = keyring(site.config.verify.keys);
  const theirs = (record.session.batch?.stack ?? []).flatMap(({ receipt }) => ifSignedBy(trusted, receipt));
  return storeApprovals(record, site.repository, attested, theirs);
}

/** For a landing that a crash cut short before its move, since the approval can still be withdrawn. */
export function takeBackReceipts(session: Session, repository: Repository): Promise<void> {
  const stored = seriesOf(session).flatMap(({ session: id }) => {
    const envelope = findSession(id)?.landed ? undefined : readText(receiptFile(id));
    return envelope ? ifSignedBy(keyring([keyLine(signingKey(session.task.config))]), envelope) : [];
  });
  return unstoreReceipts(repository, stored);
}

function ifSignedBy(keys: Keyring, envelope: string | undefined): Signed[] {
  if (!envelope) return [];
  const opened = openEnvelope(envelope, keys);
  return "receipt" in opened ? [{ ...opened, envelope }] : [];
}

/** The very commits that were checked, unless they need another parent or a signature. */
async function commitOnto(
  repository: Repository,
  head: string,
  layers: Layer[],
): Promise<Pick<Move, "commit" | "commits">> {
  const sign = isOn(repository, "commit.gpgsign");
  const commits: Record<string, string> = {};
  let top = head;
  for (const { session, parent, evidence } of layers) {
    const { commit, tree } = evidence.work;
    const asChecked = parent.commit === top && !sign;
    top = asChecked
      ? commit
      : await commitTree(repository, { tree, parent: top, sign, message: await commitMessage(repository, commit) });
    commits[session] = top;
  }
  return top === head ? {} : { commit: top, commits };
}
