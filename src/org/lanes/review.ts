// What `lane review` had checked, so that `lane commit` can tell whether it is committing just that.
import fs from "node:fs";
import { recordFile } from "../../session/paths.ts";
import { readSession } from "../../session/record.ts";
import type { Session } from "../../session/session.ts";
import { digest } from "../../system/digest.ts";
import { UserError } from "../../system/errors.ts";
import { writeWhole } from "../../system/files.ts";
import { git } from "../../system/git.ts";
import { parseJson } from "../../system/json.ts";
import type { Repository } from "../../workspace/repository.ts";
import { claimPath, readClaimFile } from "./claims.ts";
import type { Committed } from "./commit.ts";
import type { Staged } from "./edits.ts";
import type { Lane } from "./lane.ts";

/** In the folder of the lane's role, so it ends with the lane. */
const FILE = "review.json";

interface Review {
  version: 1;
  session: string;
  /** The digest of the edits as they were sent, before any hook. */
  change: string;
}

export async function noteReview(repository: Repository, lane: Lane, session: string, sent: Staged): Promise<void> {
  const review: Review = { version: 1, session, change: await changeOf(repository, sent.head, sent.tree) };
  writeWhole(claimPath(repository.root, lane.key, FILE), JSON.stringify(review));
}

/** A lane may commit with no review. But after one, the person has approved those edits and no others. */
export async function requireReviewed(repository: Repository, lane: Lane, { head, tree }: Staged): Promise<void> {
  const review = readReview(repository, lane);
  if (!review) return;
  const [change, session] = [await changeOf(repository, head, tree), sessionOf(review)];
  const refuse = (cause: string, first = `Run \`csa lane review --as ${lane.id}\` again`): never => {
    throw new UserError(cause, `${first}, or add --force to commit without a receipt.`, 1);
  };
  if (change !== review.change && change !== (await checkedChange(repository, session)))
    refuse("The claimed files have changed since the review.");
  if (session && session.state !== "done")
    refuse("The review is still running.", `Wait for it with \`csa session wait ${session.id}\``);
  if (session?.ruling?.decision === "reject")
    refuse(`The review rejected these edits, as \`csa session result ${session.id}\` shows.`);
}

/** The review is used up by the commit. */
export async function settleReview(repository: Repository, lane: Lane, commit: string): Promise<Committed["receipt"]> {
  const session = sessionOf(readReview(repository, lane));
  fs.rmSync(claimPath(repository.root, lane.key, FILE), { force: true });
  if (session?.ruling?.decision !== "approve" || session.ruling.by !== "runner") return "none";
  if ((await changeOf(repository, `${commit}^`, commit)) !== (await checkedChange(repository, session))) return "none";
  return (await git(repository, ["rev-parse", `${commit}^{tree}`])) === session.work?.tree ? "exact" : "carried_over";
}

function readReview({ root }: Repository, lane: Lane): Review | undefined {
  const review = parseJson(readClaimFile(root, lane.key, FILE) ?? "") as Review | undefined;
  return review?.version === 1 ? review : undefined;
}

function sessionOf(review: Review | undefined): Session | undefined {
  return review && fs.existsSync(recordFile(review.session)) ? readSession(review.session) : undefined;
}

async function checkedChange(repository: Repository, session: Session | undefined): Promise<string | undefined> {
  return session?.work && changeOf(repository, session.task.start.base, session.work.tree);
}

async function changeOf(repository: Repository, from: string, to: string): Promise<string> {
  return digest(await git(repository, ["diff-tree", "-r", "--no-renames", "-z", from, to]));
}
