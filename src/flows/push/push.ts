// `csa push`: the receipts, then the branch. No refspec has a plus, so nothing is ever forced.
import { setTimeout as sleep } from "node:timers/promises";
import { FETCHED_REF, mergeReceipts, RECEIPTS_REF, storeTip } from "../../receipt/store.ts";
import { digest } from "../../system/digest.ts";
import { UserError } from "../../system/errors.ts";
import { type GitResult, git, objectId, tryGit, userGit } from "../../system/git.ts";
import { withLock } from "../../system/lock.ts";
import { redact } from "../../system/secrets.ts";
import { createState } from "../../system/state.ts";
import { ends, oneLine, printable, some } from "../../system/text.ts";
import { type Repository, setting } from "../../workspace/repository.ts";

export interface Pushed {
  remote: string;
  branch: string;
  commit: string;
  /** Whether there were any to push. */
  receipts: boolean;
}

/** By default the current branch as it is, to the remote that git would choose. */
export type PushRequest = Partial<Omit<Pushed, "receipts">> & { signal?: AbortSignal };

/** Each round has a winner, so this many can push at once. */
const MOST_ROUNDS = 20;

/** Someone else's push came first: before git looked, or between its look and its write. */
const OVERTAKEN =
  /\t\[rejected\]|\t\[remote rejected\] \(.*(failed to update ref|cannot lock ref|failed to lock|incorrect old value|already exists)/;

export async function push(repository: Repository, request: PushRequest = {}): Promise<Pushed> {
  const { signal } = request;
  const branch = request.branch ?? (await currentBranch(repository));
  const remote = request.remote ?? pushRemote(repository, branch);
  const ref = `refs/heads/${branch}`;
  const commit = request.commit ?? (await objectId(repository, ref));
  if (!commit) throw new UserError(`${branch} has no commit yet, so there is nothing to push.`, "Make one first.");
  createState();
  // First, so that the CI which the branch sets off finds them.
  const receipts = await withLock([`push-${digest(repository.commonDir)}`], signal, () =>
    pushReceipts(repository, remote, signal),
  );

  // A pre-push hook is told the branch's name, where that is what goes.
  const source = request.commit ?? ref;
  const pushed = await userGit(repository, ["push", "--porcelain", "--", remote, `${source}:${ref}`], signal);
  if (pushed.stdout.includes("\t[rejected]")) {
    throw new UserError(
      `${branch} on ${remote} has commits that yours lacks, and csa push never forces.`,
      `Run \`git pull --rebase\` and push again. If you rewrote the branch, force it with git itself: the receipts are there already.`,
      1,
    );
  }
  if (pushed.exitCode !== 0) throw failed(`${branch} was not pushed to ${remote}`, pushed);
  if (!setting(repository, `branch.${branch}.merge`) && setting(repository, `remote.${remote}.url`)) {
    await git(repository, ["config", `branch.${branch}.remote`, remote]);
    await git(repository, ["config", `branch.${branch}.merge`, ref]);
  }
  return { remote, branch, commit, receipts };
}

/** Where `git push` would send this branch. */
export function pushRemote(repository: Repository, branch: string): string {
  const remotes = [...new Set(repository.config.flatMap(({ key }) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []))];
  const chosen = [`branch.${branch}.pushremote`, "remote.pushdefault", `branch.${branch}.remote`]
    .map((key) => setting(repository, key))
    .find((name) => name && name !== ".");
  const remote = chosen ?? (remotes.length === 1 ? remotes[0] : remotes.find((name) => name === "origin"));
  if (remote) return remote;
  throw remotes.length === 0
    ? new UserError("This repository has no remote to push to.", "Add one with `git remote add origin URL`.")
    : new UserError(`It is not clear which remote to push to: ${some(remotes)}.`, "Name one, as in `csa push NAME`.");
}

async function currentBranch(repository: Repository): Promise<string> {
  const { stdout } = await tryGit(repository, ["symbolic-ref", "--quiet", "HEAD"]);
  if (stdout.startsWith("refs/heads/")) return stdout.slice("refs/heads/".length);
  throw new UserError("HEAD is on no branch, so there is none to push.", "Make one with `git switch -c NAME`.");
}

async function pushReceipts(repository: Repository, remote: string, signal?: AbortSignal): Promise<boolean> {
  if (!(await storeTip(repository))) return false;
  // The user's pre-push hook is about code, and runs for the branch.
  const alone = ["--no-verify", "--no-follow-tags", "--no-recurse-submodules"];
  const send = ["push", "--porcelain", ...alone, "--", remote, `${RECEIPTS_REF}:${RECEIPTS_REF}`];
  // Without --refmap, a fetch refspec for notes in the user's config would overwrite the receipts that are to go.
  const quietly = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--refmap="];
  const source = setting(repository, `remote.${remote}.pushurl`) ?? remote;
  const fetch = ["fetch", ...quietly, "--", source, `+${RECEIPTS_REF}:${FETCHED_REF}`];
  for (let round = 1; ; round++) {
    const sent = await userGit(repository, send, signal);
    if (sent.exitCode === 0) return true;
    if (!OVERTAKEN.test(sent.stdout) || round === MOST_ROUNDS)
      throw failed(`The receipts were not pushed to ${remote}, and so neither was the branch`, sent);
    if (round > 1) await sleep(Math.random() * 100 * round, undefined, { signal });
    const fetched = await userGit(repository, fetch, signal);
    const theirs = fetched.exitCode === 0 && (await storeTip(repository, FETCHED_REF));
    // The winner of a first push may still be writing the ref.
    if (theirs) await mergeReceipts(repository, theirs);
    else if (round > 2) throw failed(`The receipts of ${remote} could not be fetched`, fetched);
  }
}

function failed(what: string, { stdout, stderr }: GitResult): UserError {
  const said = printable(redact(`${stdout}\n${stderr}`)).trim();
  return new UserError(`${oneLine(what)}:\n${ends(said, 4000)}`, "Mend what git reports, and push again.", 1);
}
