// What `lane review` had checked, so that `lane commit` can tell whether it is committing just that.
import fs from "node:fs";
import type { Roles } from "../../contracts/roles.ts";
import { claimPath, readClaimFile } from "../../org/lanes/claims.ts";
import { type Staged, withStaged } from "../../org/lanes/edits.ts";
import { type Lane, requireLane, setStatus } from "../../org/lanes/lane.ts";
import { requireRole } from "../../org/registry.ts";
import { findSession } from "../../session/record.ts";
import type { Session } from "../../session/session.ts";
import { digest } from "../../system/digest.ts";
import { UserError } from "../../system/errors.ts";
import { writeWhole } from "../../system/files.ts";
import { git } from "../../system/git.ts";
import { parseJson } from "../../system/json.ts";
import { changedPaths } from "../../workspace/objects.ts";
import type { Repository } from "../../workspace/repository.ts";

/** In the folder of the lane's role, so it ends with the lane. */
const FILE = "review.json";

interface Review {
  version: 1;
  session: string;
  /** The digest of the edits as they were sent, before any hook. */
  change: string;
}

/** How a review's receipt covers a commit. */
export type Coverage = "exact" | "carried_over" | "none";

/** What a lane has `csa check` look at. */
export interface Submission {
  files: string[];
  doneWhen: string[];
  /** To be called once the check has started. */
  admitted: (session: string) => Promise<void>;
}

export async function submit(repository: Repository, roles: Roles, id: string): Promise<Submission> {
  const { root } = repository;
  const lane = requireLane(root, id);
  const own = { claims: lane.claims, name: `review-${process.pid}` };
  const { head, tree } = await withStaged(repository, own, (staged) => staged);
  const files = await changedPaths(repository, head, tree);
  if (files.length === 0)
    throw new UserError(`No file that ${id} has claimed is changed.`, "Claim each file that you edit.");
  const admitted = async (session: string): Promise<void> => {
    const review: Review = { version: 1, session, change: await changeOf(repository, head, tree) };
    writeWhole(claimPath(root, lane.key, FILE), JSON.stringify(review));
    await setStatus(root, id, "awaiting-review");
  };
  return { files, doneWhen: requireRole(roles, lane.role).done_when, admitted };
}

/** A lane may commit with no review. But after one, the person has approved those edits and no others. */
export async function requireReviewed(repository: Repository, lane: Lane, { head, tree }: Staged): Promise<void> {
  const review = readReview(repository, lane);
  if (!review) return;
  const [change, session] = [await changeOf(repository, head, tree), findSession(review.session)];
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
export async function settleReview(repository: Repository, lane: Lane, commit: string): Promise<Coverage> {
  const review = readReview(repository, lane);
  const session = review && findSession(review.session);
  fs.rmSync(claimPath(repository.root, lane.key, FILE), { force: true });
  if (session?.ruling?.decision !== "approve" || session.ruling.by !== "runner") return "none";
  if ((await changeOf(repository, `${commit}^`, commit)) !== (await checkedChange(repository, session))) return "none";
  return (await git(repository, ["rev-parse", `${commit}^{tree}`])) === session.work?.tree ? "exact" : "carried_over";
}

function readReview({ root }: Repository, lane: Lane): Review | undefined {
  const review = parseJson(readClaimFile(root, lane.key, FILE) ?? "") as Review | undefined;
  return review?.version === 1 ? review : undefined;
}

async function checkedChange(repository: Repository, session: Session | undefined): Promise<string | undefined> {
  return session?.work && changeOf(repository, session.task.start.base, session.work.tree);
}

async function changeOf(repository: Repository, from: string, to: string): Promise<string> {
  return digest(await git(repository, ["diff-tree", "-r", "--no-renames", "-z", from, to]));
}
