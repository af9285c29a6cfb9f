// A squash that was also rebased, as a pull request's is once its base has moved. The trees that were approved may be in
// no clone any more, so its change is made again on the commits from which approved work set out.
import { type Checkout, git, importData, tryGit } from "../system/git.ts";
import { DIFF } from "../workspace/objects.ts";
import { type Commit, changeDigests } from "./commits.ts";
import { type Cover, coverCommits } from "./cover.ts";
import type { Shelf } from "./shelf.ts";

const MOST_ANCESTORS = 1000;
const MOST_COPIES = 1000;

/** Covers for those of these commits that are such squashes. */
export async function coverMovedSquashes(
  at: Checkout,
  shelf: Shelf,
  commits: readonly Commit[],
): Promise<Map<string, Cover>> {
  const copies = await unmoveSquashes(at, shelf, commits);
  const covers = await coverCommits(shelf, copies, async () => new Map());
  return new Map(
    copies.flatMap(({ id, original }) => {
      const cover = covers.get(id);
      return cover?.how === "squashed" ? [[original.id, cover]] : [];
    }),
  );
}

/** Each commit's very change on those earlier bases where it gives a tree that has a receipt. */
export async function unmoveSquashes(at: Checkout, shelf: Shelf, commits: readonly Commit[]): Promise<Copy[]> {
  const plain = commits.filter(({ parents }) => parents.length === 1);
  const forks = plain.length > 0 ? await forkPoints(at, shelf, plain) : [];
  const newest = plain.slice(-MOST_COPIES).reverse();
  const tries = newest.flatMap((commit) => forks.map((fork) => ({ commit, fork })));
  const copies = (await copy(at, tries.slice(0, MOST_COPIES))).filter(({ tree }) => shelf.with("result", tree).length);
  const digests = await changeDigests(at, [...copies, ...new Set(copies.map(({ original }) => original))]);
  // A copy overwrites whatever the fork has, so it is the same change only if the old files agree too.
  return copies.filter(({ id, original }) => digests.get(id) === digests.get(original.id));
}

type Copy = Commit & { original: Commit };

type Fork = Required<Pick<Commit, "parent" | "parentTree">>;

/** The ancestors on which a chain of receipts starts that leaves this history, newest first. */
async function forkPoints(at: Checkout, shelf: Shelf, commits: readonly Commit[]): Promise<Fork[]> {
  const args = ["rev-list", "--no-commit-header", "--format=%H %T", `--max-count=${MOST_ANCESTORS}`, "--stdin"];
  const rows = (await git(at, args, commits.map(({ id }) => `${id}\n`).join(""))).split("\n");
  const ancestors = rows.map((row) => row.split(" ")).map(([parent = "", parentTree = ""]) => ({ parent, parentTree }));
  const trees = new Set(ancestors.map(({ parentTree }) => parentTree));
  return ancestors.filter(({ parentTree }) =>
    shelf.with("base", parentTree).some(({ result }) => !trees.has(result) && shelf.with("base", result).length > 0),
  );
}

/** Makes each commit's change on a fork, as a commit that no ref holds. None where git cannot write. */
async function copy(at: Checkout, tries: { commit: Commit; fork: Fork }[]): Promise<Copy[]> {
  if (tries.length === 0) return [];
  const ids = [...new Set(tries.map(({ commit }) => `${commit.id}\n`))].join("");
  // Both commands quote a path alike.
  const diffs = await git({ ...at, settings: ["core.quotePath=true"] }, [...DIFF, "--stdin"], ids);
  const edits = new Map(
    diffs.split(/\n(?=\w)/).map((diff) => {
      const [id, ...files] = diff.split("\n");
      const lines = files.map((file) =>
        file.replace(/^.* D\t/, "D ").replace(/^:\d+ (\d+) \w+ (\w+) \w\t/, "M $1 $2 "),
      );
      // Deletions first, as a file can take a folder's place.
      return [id, lines.sort().join("\n")];
    }),
  );
  const stream = tries.map(
    ({ commit, fork }) =>
      `commit refs/csa/copy\nmark :1\ncommitter csa-runner <> 0 +0000\n${importData(commit.id)}` +
      `from ${fork.parent}\n${edits.get(commit.id)}\n\nget-mark :1\nls :1 ""\n`,
  );
  const { exitCode, stdout } = await tryGit(at, ["fast-import", "--quiet"], `${stream.join("")}reset refs/csa/copy\n`);
  const answers = stdout.split("\n");
  return (exitCode === 0 ? tries : []).map(({ commit, fork }, index) => {
    const [id = "", tree = ""] = [answers[2 * index], answers[2 * index + 1]?.split(/\s/)[2]];
    return { ...commit, ...fork, id, tree, original: commit };
  });
}
