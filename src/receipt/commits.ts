// What verification needs to know of commits, each fact for a whole range in one process.
import { createHash } from "node:crypto";
import { UserError } from "../system/errors.ts";
import { type Checkout, entries, git, objectId, tryGit } from "../system/git.ts";
import { head, oneLine } from "../system/text.ts";
import { DIFF } from "../workspace/objects.ts";
import { digestRawDiff } from "../workspace/raw-diff.ts";

export interface Commit {
  id: string;
  subject: string;
  tree: string;
  parents: string[];
  /** What its change is measured against: the first parent whose files differ. Absent for a root commit. */
  parent?: string;
  parentTree: string;
  /** The trees of a merge's other parents. */
  merged: string[];
}

export interface Range {
  base: string;
  head: string;
  /** Oldest first, and never none. */
  commits: Commit[];
  shallow: boolean;
}

export const UNSHALLOW = "Fetch the history first: git fetch --unshallow";

const MOST_COMMITS = 100_000;

const FORMAT = "--format=%m%x00%H%x00%T%x00%P%x00%s";
const LIST = ["rev-list", "--no-commit-header", FORMAT, "--boundary", `--max-count=${MOST_COMMITS + 1}`];

/** Replace refs and grafts make git show other commits than those that get pushed. Scratch commits need no identity. */
export function asPushed({ root }: Checkout): Checkout {
  const identity = ["AUTHOR", "COMMITTER"].flatMap((role) => [`GIT_${role}_NAME`, `GIT_${role}_EMAIL`]);
  const env = Object.fromEntries(identity.map((name) => [name, "csa-runner"]));
  return { root, env: { ...env, GIT_NO_REPLACE_OBJECTS: "1", GIT_GRAFT_FILE: "/dev/null/none" } };
}

/** The commits that B has and A lacks. `A...B` means the same, as it does in a pull request. */
export async function readRange(at: Checkout, text: string): Promise<Range> {
  const [, from, to] = /^(.*?)\.{2,3}(.*)$/s.exec(text.trim()) ?? [];
  if (from === undefined)
    throw new UserError(`"${oneLine(text)}" is no range.`, "Give it as A..B, such as origin/main..HEAD.");
  const shallow = isShallow(at);
  const [base, tip] = await Promise.all([resolve(at, from || "HEAD", shallow), resolve(at, to || "HEAD", shallow)]);
  const commits = await listCommits(at, [tip, `^${base}`], shallow);
  if (commits.length === 0)
    throw new UserError(`The range ${oneLine(text)} holds no commit.`, "In A..B, A is the base and B the newer end.");
  return { base, head: tip, commits, shallow: await shallow };
}

export async function readCommit(at: Checkout, name: string): Promise<Commit> {
  const shallow = isShallow(at);
  const [commit] = await listCommits(at, [`${await resolve(at, name, shallow)}^!`], shallow);
  if (!commit) throw new Error("git listed no commit.");
  return commit;
}

/** Newest first, as far back as this clone has them. A revision that it lacks is passed over, and not fetched. */
export async function readHistory(at: Checkout, revisions: readonly string[]): Promise<Commit[]> {
  const args = [...LIST, "--missing=allow-any", "--ignore-missing", "--stdin"];
  return parseCommits(await git(at, args, revisions.map((revision) => `${revision}\n`).join("")));
}

/** The text of a file in a commit, or undefined if it has none. */
export async function fileAt(at: Checkout, commit: string, file: string): Promise<string | undefined> {
  const output = await git(at, ["cat-file", "--batch=%(objecttype)", "--follow-symlinks"], `${commit}:${file}\n`);
  return output.startsWith("blob\n") ? output.slice("blob\n".length) : undefined;
}

/** The digest of each commit's change, by its id. */
export async function changeDigests(at: Checkout, commits: readonly Commit[]): Promise<Map<string, string>> {
  const digests = new Map<string, string>();
  if (commits.length === 0) return digests;
  const pairs = commits.map(({ id, parent }) => (parent ? `${id} ${parent}\n` : `${id}\n`)).join("");
  const fields = entries(await git({ ...at, encoding: "latin1" }, [...DIFF, "--stdin", "--root", "-z"], pairs));
  for (let index = 0; index < fields.length; ) {
    const { digest, end } = digestRawDiff(fields, index + 1);
    digests.set(fields[index] ?? "", digest);
    index = end;
  }
  return digests;
}

/** The ids of those merges whose files are what git makes of their parents by itself. */
export async function cleanMerges(at: Checkout, commits: readonly Commit[]): Promise<Set<string>> {
  const merges = commits.filter(({ parents }) => parents.length > 1);
  const pairs: string[] = [];
  for (const { parents } of merges) pairs.push(await asPair(at, parents));
  const trees = await mergedTrees(at, pairs);
  return new Set(merges.filter(({ tree }, index) => tree === trees[index]).map(({ id }) => id));
}

function emptyTree(likeId: string): string {
  return createHash(likeId.length === 40 ? "sha1" : "sha256")
    .update("tree 0\0")
    .digest("hex");
}

/** Git merges only two commits in memory, so all but the last of an octopus's parents are merged beforehand. */
async function asPair(at: Checkout, [ours = "", theirs = "", ...rest]: string[]): Promise<string> {
  const pair = `${ours} ${theirs}`;
  const [tree] = rest.length > 0 ? await mergedTrees(at, [pair]) : [];
  // If they conflict, the same pair conflicts again for the caller.
  if (!tree) return pair;
  const merged = await git(at, ["commit-tree", "--no-gpg-sign", "-p", ours, "-p", theirs, "-m", "Merge", tree]);
  return asPair(at, [merged, ...rest]);
}

/** Undefined where there is a conflict. */
async function mergedTrees(at: Checkout, pairs: readonly string[]): Promise<(string | undefined)[]> {
  if (pairs.length === 0) return [];
  const args = ["merge-tree", "--stdin", "--name-only", "--no-messages", "--allow-unrelated-histories"];
  const output = await git(at, args, `${pairs.join("\n")}\n`);
  return output.split("\0\0").map((result) => /^1\0(\w+)$/.exec(result)?.[1]);
}

async function listCommits(at: Checkout, revisions: string[], shallow: Promise<boolean>): Promise<Commit[]> {
  const commits = parseCommits(await git(at, [...LIST, "--topo-order", ...revisions, "--"]));
  if (commits.length > MOST_COMMITS)
    throw new UserError(`The range holds more than ${MOST_COMMITS} commits.`, "Give a base that is nearer.");
  // Where a shallow clone's history is cut, a commit looks as if it had added every file.
  const cut = commits.find(({ parent }) => !parent);
  if (cut && (await shallow))
    throw new UserError(`This clone is shallow, and lacks the history before ${cut.id.slice(0, 10)}.`, UNSHALLOW);
  return commits.reverse();
}

function parseCommits(output: string): Commit[] {
  const rows = output.split("\n").map((line) => line.split("\0"));
  const trees = new Map(rows.map(([, id, tree]) => [id, tree]));
  return rows
    .filter(([mark]) => mark && mark !== "-")
    .map(([, id = "", tree = "", listed = "", subject = ""]): Commit => {
      const parents = listed.split(" ").filter(Boolean);
      const parent = parents.find((each) => trees.get(each) !== tree) ?? parents[0];
      const parentTree = (parent && trees.get(parent)) || emptyTree(id);
      const merged = parents.map((each) => trees.get(each) ?? "").filter((other) => other !== parentTree);
      return { id, subject: head(oneLine(subject), 200), tree, parents, parent, parentTree, merged };
    });
}

async function resolve(at: Checkout, name: string, shallow: Promise<boolean>): Promise<string> {
  const [commit, isCut] = await Promise.all([objectId(at, `${name}^{commit}`), shallow]);
  if (commit) return commit;
  throw isCut
    ? new UserError(
        `This clone is shallow, and has no commit "${oneLine(name)}".`,
        `${UNSHALLOW} origin '+refs/heads/*:refs/remotes/origin/*'`,
      )
    : new UserError(`There is no commit "${oneLine(name)}".`, "Check the name, or fetch it first.");
}

async function isShallow(at: Checkout): Promise<boolean> {
  const { exitCode, stdout, stderr } = await tryGit(at, ["rev-parse", "--is-shallow-repository"]);
  if (exitCode === 0) return stdout === "true";
  throw new UserError(
    `${at.root} is not in a git repository that can be used (${oneLine(stderr)}).`,
    "Run csa in a git repository, or name one with --cd.",
  );
}
