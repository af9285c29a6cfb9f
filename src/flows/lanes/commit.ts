// A lane's commit is a real `git commit` in the checkout, with the user's hooks and signing, from an index of its own.
import { execa } from "execa";
import type { Roles } from "../../contracts/roles.ts";
import { requireCharter } from "../../org/lanes/charter.ts";
import { readClaims } from "../../org/lanes/claims.ts";
import { hideOthers, holds, type Staged, uncommittedFiles, withStaged } from "../../org/lanes/edits.ts";
import { GIT_TOKEN } from "../../org/lanes/keys.ts";
import { type Lane, requireLane } from "../../org/lanes/lane.ts";
import { describeOwner } from "../../org/lanes/owner.ts";
import { type Taking, tokenMark, withToken } from "../../org/lanes/token.ts";
import { UserError } from "../../system/errors.ts";
import { git, gitOnPaths, steersGit } from "../../system/git.ts";
import { OWNER_VARIABLE, sweep } from "../../system/sweep.ts";
import { oneLine, some } from "../../system/text.ts";
import { HOOK_SWITCH } from "../../workspace/environment.ts";
import { changedPaths, commitMessage, commitTree } from "../../workspace/objects.ts";
import { isOn, operationUnderWay, type Repository } from "../../workspace/repository.ts";
import { type Coverage, requireReviewed, settleReview } from "./review.ts";

/** The token keeps others away from it, and the next commit replaces one that a crash has left. */
const INDEX = "commit";

export interface Committing {
  roles: Roles;
  message: string;
  /** Commit what the review rejected or did not see, or the charter does not cover. */
  force?: boolean;
  signal: AbortSignal;
  tell: (note: string) => void;
}

export interface Committed {
  commit: string;
  files: string[];
  receipt: Coverage;
}

export async function commitLane(repository: Repository, id: string, how: Committing): Promise<Committed> {
  const { root } = repository;
  const { role, task } = requireLane(root, id);
  const taking: Taking = {
    key: GIT_TOKEN,
    owner: { id, role, task, status: "committing" },
    signal: how.signal,
    waiting: ({ owner }) => how.tell(`Waiting for the ${GIT_TOKEN} token, held by ${describeOwner(owner)}.`),
  };
  // The claims are read again, as the wait may have been long.
  const outcome = await withToken(root, taking, () => commit(repository, requireLane(root, id), how));
  if ("refusal" in outcome) throw new UserError(outcome.refusal, "Nothing was committed. Try again.", 1);
  return outcome.result;
}

async function commit(repository: Repository, lane: Lane, how: Committing): Promise<Committed> {
  const operation = operationUnderWay(repository);
  if (operation) throw new UserError(`A ${operation} is in progress.`, "Finish or abort it first.", 1);

  const own = { claims: lane.claims, name: INDEX };
  const made = await withStaged(repository, own, async (staged) => {
    if ((await changedPaths(repository, staged.head, staged.tree)).length === 0) {
      // A kill just after an earlier commit leaves the index behind HEAD.
      await gitOnPaths(repository, ["reset", "-q", staged.head], staged.files);
      throw new UserError(`No file that ${lane.id} has claimed is changed.`, "Claim each file that you edit.", 1);
    }
    if (!how.force) {
      requireCharter(how.roles, lane, staged.files);
      await requireReviewed(repository, lane, staged);
    }
    const first = await runCommit(staged, lane, how);
    if (first || how.signal.aborted) return first;
    // Some hooks reformat files and then fail, asking to be run again.
    return withStaged(repository, own, (again) =>
      again.tree === staged.tree ? undefined : runCommit(again, lane, how),
    );
  });
  if (!made) {
    const cause = how.signal.aborted ? "The commit was interrupted." : "git or one of its hooks refused the commit.";
    throw new UserError(cause, "Your edits and claims are as they were. Mend what it reports, and try again.", 1);
  }

  const { commit, files } = await keepToClaims(repository, lane, made, how);
  await gitOnPaths(repository, ["reset", "-q", commit], files);
  const left = await uncommittedFiles(repository, lane.claims);
  if (left.length > 0) how.tell(`Changed during the commit, and not in it: ${some(left.map(oneLine))}.`);
  return { commit, files, receipt: await settleReview(repository, lane, commit) };
}

/** Returns the commit, if there is one. What git and the hooks print goes to stderr. */
async function runCommit(staged: Staged, lane: Lane, { message, signal }: Committing): Promise<string | undefined> {
  const { at, head } = staged;
  const theirs = readClaims(at.root).filter(({ owner }) => owner?.id !== lane.id);
  await hideOthers(staged, theirs);
  const inherited = Object.entries(process.env).filter(([name]) => !steersGit(name) && !HOOK_SWITCH.test(name));
  const { failed } = await execa("git", ["commit", "--quiet", "--cleanup=whitespace", "--file=-"], {
    cwd: at.root,
    env: { ...Object.fromEntries(inherited), GIT_INDEX_FILE: at.index, [OWNER_VARIABLE]: tokenMark() },
    extendEnv: false,
    input: message,
    stdout: 2,
    stderr: 2,
    cancelSignal: signal,
    reject: false,
  });
  if (signal.aborted) await sweep(tokenMark());
  if (failed && !signal.aborted) return undefined;
  const now = await git(at, ["rev-parse", "HEAD"]);
  return now === head ? undefined : now;
}

/** A hook that runs `git add` on everything would commit the other lanes' work, so the commit is made again without. */
async function keepToClaims(
  repository: Repository,
  lane: Lane,
  made: string,
  { tell }: Committing,
): Promise<Omit<Committed, "receipt">> {
  const [parent, isOwn] = [`${made}^`, holds(lane.claims)];
  const changed = await changedPaths(repository, parent, made);
  const [files, strays] = [changed.filter(isOwn), changed.filter((file) => !isOwn(file))];
  if (strays.length === 0) return { commit: made, files };

  const tree = await withStaged(repository, { claims: [], name: INDEX }, async ({ at }) => {
    await gitOnPaths(at, ["reset", "-q", parent], strays);
    return git(at, ["write-tree"]);
  });
  const [message, sign] = [await commitMessage(repository, made), isOn(repository, "commit.gpgsign")];
  const commit = await commitTree(repository, { tree, parent, message, sign });
  await git(repository, ["update-ref", "-m", "csa: keep to the lane's claims", "HEAD", commit, made]);
  tell(`A hook staged files that this lane has not claimed, so they were left out: ${some(strays.map(oneLine))}.`);
  return { commit, files };
}
