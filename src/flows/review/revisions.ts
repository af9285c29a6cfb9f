// `--commit`, `--range` and `--branch`, as two commits.
import { UserError } from "../../system/errors.ts";
import { git, objectId, tryGit } from "../../system/git.ts";
import { oneLine } from "../../system/text.ts";
import type { Repository } from "../../workspace/repository.ts";

export interface Span {
  /** Absent for a root commit. */
  base?: string;
  tip: string;
  label: string;
}

const DEEPEN = "If this is a shallow clone, run `git fetch --unshallow` first.";

/** A merge is judged by what it brought to its first parent. */
export async function commitSpan(repository: Repository, name: string): Promise<Span> {
  const tip = await resolve(repository, name);
  const [header = ""] = (await git(repository, ["cat-file", "commit", tip])).split("\n\n");
  const base = /^parent (\w+)$/m.exec(header)?.[1];
  if (base && !(await find(repository, base)))
    throw new UserError(`The parent of commit ${oneLine(name)} is not in this repository.`, DEEPEN);
  return { base, tip, label: `commit ${tip.slice(0, 10)}` };
}

/** With two dots or three, the commits that B has and A lacks: what A has gained since is no part of them. */
export async function rangeSpan(repository: Repository, range: string): Promise<Span> {
  const [from, to, ...more] = range.trim().split(/\.{2,3}/);
  if (to === undefined || more.length > 0)
    throw new UserError(`"${oneLine(range)}" is not a range.`, "Write it as A..B, or use --commit for one commit.");
  return { ...(await since(repository, from || "HEAD", to || "HEAD")), label: `the range ${oneLine(range)}` };
}

/** People name either side: the branch that theirs left, or, from the trunk or from itself, the branch to judge. */
export async function branchSpan(repository: Repository, name: string, checkedOut: string | null): Promise<Span> {
  const current = checkedOut?.replace("refs/heads/", "") ?? "HEAD";
  const remote = (await tryGit(repository, ["symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD"])).stdout;
  const trunks = [...(remote ? [remote.replace("origin/", "")] : []), "main", "master"];
  const isTrunk = (branch: string): boolean => trunks.includes(branch.replace(/^(origin|upstream)\//, ""));
  if (name === current) {
    for (const trunk of [...trunks, ...trunks.map((each) => `origin/${each}`)].filter((each) => each !== name))
      if (await find(repository, trunk)) return since(repository, trunk, "HEAD", current);
    if (isTrunk(name)) return since(repository, name, "HEAD", current);
    throw new UserError(
      `${oneLine(name)} is checked out, and there is no trunk to compare it with.`,
      "Use --range A..B.",
    );
  }
  const [ours, theirs] = await Promise.all([
    since(repository, name, "HEAD", current),
    since(repository, "HEAD", name, name, current),
  ]);
  const isEmpty = ({ base, tip }: Span): boolean => base === tip;
  return !isTrunk(name) && !isEmpty(theirs) && (isTrunk(current) || isEmpty(ours)) ? theirs : ours;
}

async function since(repository: Repository, from: string, to: string, toName = to, fromName = from): Promise<Span> {
  const [start, tip] = await Promise.all([resolve(repository, from), resolve(repository, to)]);
  const { stdout: base } = await tryGit(repository, ["merge-base", start, tip]);
  if (!base) throw new UserError(`${oneLine(from)} and ${oneLine(to)} have no commit in common.`, DEEPEN);
  return { base, tip, label: oneLine(`${toName} since it left ${fromName}`) };
}

async function resolve(repository: Repository, name: string): Promise<string> {
  const commit = await find(repository, name);
  if (commit) return commit;
  throw new UserError(
    `"${oneLine(name)}" names no commit in this repository.`,
    "`git log --oneline --all` shows them.",
  );
}

async function find(repository: Repository, name: string): Promise<string | undefined> {
  // In two steps, as a suffix would become part of a search such as `:/typo`.
  const object = name.includes("\0") ? undefined : await objectId(repository, name);
  return object && objectId(repository, `${object}^{commit}`);
}
