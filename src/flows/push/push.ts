// `csa push`: the receipts, then the branch. No refspec has a plus, so nothing is ever forced.
import { digest } from "../../system/digest.ts";
import { UserError } from "../../system/errors.ts";
import { git, objectId, tryGit, userGit } from "../../system/git.ts";
import { withLock } from "../../system/lock.ts";
import { createState } from "../../system/state.ts";
import { some } from "../../system/text.ts";
import { type Repository, setting } from "../../workspace/repository.ts";
import { failed } from "./failed.ts";
import { pushReceipts } from "./receipts.ts";

export interface Pushed {
  remote: string;
  branch: string;
  commit: string;
  /** Whether there were any to push. */
  receipts: boolean;
}

/** By default the current branch as it is, to the remote that git would choose. */
export type PushRequest = Partial<Omit<Pushed, "receipts">> & { signal?: AbortSignal };

export async function push(repository: Repository, request: PushRequest = {}): Promise<Pushed> {
  const { signal } = request;
  const branch = request.branch ?? (await currentBranch(repository));
  const remote = request.remote ?? pushRemote(repository, branch);
  const ref = `refs/heads/${branch}`;
  const commit = request.commit ?? (await objectId(repository, ref));
  if (!commit) throw new UserError(`${branch} has no commit yet, so there is nothing to push.`, "Make one first.");
  // A pre-push hook is told the branch's name, where that is what goes, and submodules are pushed only along with a name.
  const source = request.commit ?? ref;
  const send = async (flag: string): Promise<"sent" | "diverged"> => {
    const sent = await userGit(repository, ["push", "--porcelain", flag, "--", remote, `${source}:${ref}`], signal);
    if (sent.exitCode === 0) return "sent";
    if (sent.stdout.includes("\t[rejected]")) return "diverged";
    throw failed(`${branch} was not pushed to ${remote}`, sent);
  };
  // The pre-push hook has its say before any receipt goes.
  const rehearsed = await send("--dry-run");
  createState();
  // Ahead of the branch, so that the CI which it sets off finds them.
  const receipts = await withLock([`push-${digest(repository.commonDir)}`], signal, () =>
    pushReceipts(repository, { remote, ref, commit, signal }),
  );
  if ((await objectId(repository, source)) !== commit)
    throw new UserError(`${branch} has moved since its pre-push hook ran, so it was not pushed.`, "Push again.", 1);
  if (rehearsed === "diverged" || (await send("--no-verify")) === "diverged") {
    throw new UserError(
      `${branch} on ${remote} has commits that yours lacks, and csa push never forces.`,
      `Run \`git pull --rebase\` and push again. If you rewrote the branch, force it with git itself: the receipts are there already.`,
      1,
    );
  }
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
