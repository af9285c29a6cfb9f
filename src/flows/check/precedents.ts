// The sessions of this repository that have dealt with a change before, through whichever command.
import type { Work } from "../../contracts/evidence.ts";
import type { Precedent } from "../../decision/precedent.ts";
import { recordFile } from "../../session/paths.ts";
import { followSessions, type Reader, readEvents } from "../../session/record.ts";
import { attemptsOf } from "../../session/retell.ts";
import { isDiscarded, type Session } from "../../session/session.ts";
import { readText } from "../../system/files.ts";
import { git } from "../../system/git.ts";
import type { Site } from "../../workspace/site.ts";

/** Hooks may have reformatted the work, so it is known both as it was `given` and as it was `checked`. */
export async function precedentsOf(site: Site, given: Work, checked: Work): Promise<Precedent[]> {
  const digests = [given, checked].flatMap(({ change }) => change.digest ?? []);
  // Every session keeps a ref, and all worktrees of a repository share them.
  const refs = await git(site.repository, ["for-each-ref", "--format=%(refname)", "refs/csa/"]);
  const ids = new Set(refs.match(/(?<=^refs\/csa\/)\w+/gm));
  ids.delete(site.session);
  const read = followSessions();
  // There may be thousands, and a search costs far less than a fold.
  const mentioning = [...ids].filter((id) => {
    const record = readText(recordFile(id));
    return digests.some((digest) => record?.includes(digest));
  });
  // What an agent asks for is settled by the review of its whole change.
  const sessions = mentioning
    .flatMap((id) => read(id) ?? [])
    .filter(({ depth, kind }) => depth === 1 && kind !== "debate");
  return sessions.flatMap((session) => {
    const { id, work, opinion, reviews, task, updatedAt } = session;
    const isFinal = digests.includes((work ?? opinion)?.change.digest ?? "");
    const tree = (isFinal ? (work ?? reviews.at(-1)) : earlierAttempt(id, digests))?.tree;
    const own: Precedent = {
      session: id,
      at: updatedAt,
      reviews: reviews.filter((review) => review.tree === tree),
      sameTrees: tree === checked.tree && task.start.baseTree === site.start.baseTree,
      ...(isFinal && outcomeOf(session, read)),
    };
    return [own, ...ofItsRange(session, read)];
  });
}

/** The change may be that of an attempt which was blocked and then mended. */
function earlierAttempt(id: string, digests: string[]): Work | undefined {
  const measured = attemptsOf(readEvents(id)).flatMap(({ evidence }) => evidence?.work ?? []);
  return measured.findLast(({ change }) => digests.includes(change.digest ?? ""));
}

/** Findings on a range may be about any commit in it. */
function ofItsRange({ parent }: Session, read: Reader): Precedent[] {
  const range = parent ? read(parent) : undefined;
  if (range?.kind !== "check" || range.approval) return [];
  return [{ session: range.id, at: range.updatedAt, reviews: range.reviews, sameTrees: false }];
}

function outcomeOf(session: Session, read: Reader): Partial<Precedent> {
  const { approval, ruling, opinion, parent, landed } = session;
  // The ruling of a review that had its findings mended is about the mended files.
  if (opinion?.fix) return {};
  if (landed) return { approvedBy: approval?.by, landed: true };
  // Rejecting a range or a batch rejects each part of it.
  const discarded = [session, parent ? read(parent) : undefined].find((each) => each && isDiscarded(each));
  if (discarded)
    return { session: discarded.id, at: discarded.updatedAt, rejection: discarded.ruling?.reasons[0]?.message ?? "" };
  return { approvedBy: approval?.by ?? (opinion && ruling?.decision === "approve" ? ruling.by : undefined) };
}
