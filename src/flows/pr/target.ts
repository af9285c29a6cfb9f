// Where a branch's pull request goes. All that can be refused is refused here, before anything is pushed.
import { execa } from "execa";
import { GitHub } from "../../github/api.ts";
import { type Gh, ifRefused, requireLogin } from "../../github/gh.ts";
import {
  apiHost,
  fullName,
  type RepositoryName,
  readRemoteUrl,
  readRepositoryName,
  sameName,
} from "../../github/remote.ts";
import type { GitHubRepository, Pull } from "../../github/schemas.ts";
import { UserError } from "../../system/errors.ts";
import { git, tryGit, userGit } from "../../system/git.ts";
import { redact } from "../../system/secrets.ts";
import { oneLine, shellWord } from "../../system/text.ts";
import { type Repository, setting } from "../../workspace/repository.ts";
import { pushRemote } from "../push/push.ts";

export interface Target {
  /** The repository that the pull request is in. */
  github: GitHub;
  settings: GitHubRepository;
  viewer: string;
  branch: string;
  /** The remote that the branch is pushed to, and its repository: a fork, or the same one. */
  remote: string;
  from: string;
  base: string;
  /** The newest commit of the base. */
  baseCommit: string;
  /** The open pull request, or one that was merged at this head. */
  existing: Pull | undefined;
}

type Remote = RepositoryName & { remote: string };

export async function findTarget(
  repository: Repository,
  gh: Omit<Gh, "host">,
  { branch, head, base: wanted }: { branch: string; head: string; base: string | undefined },
): Promise<Target> {
  const remotes = await readRemotes(repository);
  const remote = pushRemote(repository, branch);
  const source = remotes.find((each) => each.remote === remote) ?? chosenRepository("github.com");
  if (!source) {
    throw new UserError(
      `The remote ${remote} is not a repository on GitHub.`,
      "Push to one that is (`git config remote.pushDefault NAME`), or set GH_REPO to OWNER/REPO.",
    );
  }
  const at = { ...gh, host: source.host };
  await requireLogin(at);
  const own = await openOn(at, fullName(source));
  const upstream = upstreamOf(repository, remotes, own, at.host);
  const settings = upstream && !sameName(upstream, own.full_name) ? await openOn(at, upstream) : own;
  const github = new GitHub(at, settings.full_name);

  const existing = choosePull(await github.pullsFrom(own.full_name, branch), head, wanted);
  const base = existing?.base.ref ?? wanted ?? settings.default_branch;
  if (settings === own && [base, own.default_branch].includes(branch)) {
    throw new UserError(
      `You are on ${branch}, and pushing that would publish its commits with no review.`,
      "Put the work on a branch of its own: `git switch -c NAME`.",
    );
  }
  const baseRemote = settings === own ? remote : remotes.find((each) => sameName(fullName(each), upstream))?.remote;
  if (!baseRemote) throw new UserError(`No remote is ${upstream}.`, "Add one: `git remote add upstream URL`.");
  const baseCommit = await fetchBase(repository, baseRemote, base);
  const forkPoint = await tryGit(repository, ["merge-base", baseCommit, head]);
  if (forkPoint.exitCode !== 0) {
    throw new UserError(
      `${branch} and ${base} have no commit in common.`,
      "In a shallow clone, run `git fetch --unshallow`.",
    );
  }
  if (forkPoint.stdout === head && !existing?.merged_at) {
    throw new UserError(
      `${branch} has no commit that ${base} lacks.`,
      "Commit your work, or land a session's with `csa land ID`.",
    );
  }
  const viewer = await github.viewer();
  return { github, settings, viewer, branch, remote, from: own.full_name, base, baseCommit, existing };
}

/** A closed pull request stands in the way only at the head that it was closed on. */
function choosePull(pulls: Pull[], head: string, base: string | undefined): Pull | undefined {
  const open = pulls.filter(({ state }) => state === "open");
  const [other] = open;
  const found = open.find((pull) => base === undefined || pull.base.ref === base);
  if (other && !found) {
    throw new UserError(
      `This branch has a pull request into ${other.base.ref} already: ${other.html_url}`,
      `Leave out --base, or change it with \`gh pr edit ${other.number} --base ${shellWord(base ?? "")}\`.`,
    );
  }
  const ended = pulls.find((pull) => pull.head.sha === head && (base === undefined || pull.base.ref === base));
  if (found || !ended || ended.merged_at) return found ?? ended;
  throw new UserError(
    `${ended.html_url} was closed with these very commits.`,
    `Reopen it with \`gh pr reopen ${ended.number}\`, or add a commit to get a new one.`,
  );
}

/** The repository that gh has been told to use, or else a fork's parent if it is one of the remotes. */
function upstreamOf(
  repository: Repository,
  remotes: Remote[],
  own: GitHubRepository,
  host: string,
): string | undefined {
  const resolved = (remote: Remote): string | undefined => setting(repository, `remote.${remote.remote}.gh-resolved`);
  const preferred = remotes.find(resolved);
  const named = preferred && (readRepositoryName(resolved(preferred) ?? "", host) ?? preferred);
  const chosen =
    chosenRepository(host) ?? named ?? remotes.find((remote) => sameName(fullName(remote), own.parent?.full_name));
  if (chosen && chosen.host !== host) {
    throw new UserError(
      `The branch is pushed to ${host}, and gh is set to use a repository on ${chosen.host}.`,
      "Unset GH_REPO, or run `gh repo set-default`.",
    );
  }
  return chosen && fullName(chosen);
}

function chosenRepository(host: string): RepositoryName | undefined {
  const { GH_REPO, GH_HOST } = process.env;
  const chosen = GH_REPO ? readRepositoryName(GH_REPO, GH_HOST || host) : undefined;
  if (GH_REPO && !chosen) throw new UserError("GH_REPO names no repository.", "Set it to OWNER/REPO, or unset it.");
  return chosen;
}

async function openOn(gh: Gh, name: string): Promise<GitHubRepository> {
  const found = await new GitHub(gh, name).repository().catch(ifRefused([404], undefined));
  if (found) return found;
  throw new UserError(
    `${gh.host} has no repository ${name} that gh's login can see.`,
    "Check `git remote -v` and `gh auth status`.",
  );
}

async function readRemotes(repository: Repository): Promise<Remote[]> {
  const names = new Set(repository.config.flatMap(({ key }) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []));
  const found = [...names].map(async (remote) => {
    const written = setting(repository, `remote.${remote}.url`) ?? "";
    // `insteadOf` can make a URL of a short name, and a mirror's path of a URL.
    const name = readRemoteUrl(await git(repository, ["ls-remote", "--get-url", remote])) ?? readRemoteUrl(written);
    return name ? { ...name, remote, host: name.ssh ? await sshHost(name.host) : name.host } : [];
  });
  return (await Promise.all(found)).flat();
}

/** People with two accounts give github.com another name in their SSH config. `-G` only reads that. */
async function sshHost(alias: string): Promise<string> {
  if (alias === "github.com") return alias;
  const { stdout } = await execa("ssh", ["-G", "--", alias], { stdin: "ignore", reject: false });
  return apiHost(/^hostname (.+)$/m.exec(stdout)?.[1] ?? alias);
}

async function fetchBase(repository: Repository, remote: string, base: string): Promise<string> {
  const tracking = `refs/remotes/${remote}/${base}`;
  const refspec = `+refs/heads/${base}:${tracking}`;
  const alone = ["--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
  const { exitCode, stderr } = await userGit(repository, ["fetch", ...alone, "--", remote, refspec]);
  if (exitCode === 0) return git(repository, ["rev-parse", "--verify", tracking]);
  throw new UserError(
    `The branch ${base} cannot be fetched from ${remote}: ${oneLine(redact(stderr))}`,
    "Check the name given to --base, and that `git fetch` works without a prompt.",
  );
}
