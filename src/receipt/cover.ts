// Which receipts cover each commit. It starts no process of its own.
import type { Receipt } from "../contracts/receipt.ts";
import { REFUSALS } from "../contracts/verification.ts";
import type { Commit } from "./commits.ts";
import type { Refusal } from "./policy.ts";
import type { Shelf } from "./shelf.ts";
import { type Entry, shortChange } from "./store.ts";

export type Cover =
  | { how: "exact" | "rebased" | "squashed"; receipts: Receipt[] }
  /** `sibling` approved other files on the commit's parent. */
  | { how: "none"; refused?: Refusal; sibling?: Receipt };

/** Bounds the search for one commit's chain, in a store that anyone can fill. */
const MOST_LINKS = 1000;

/** `digests` is asked once, for the commits that no receipt matches exactly. */
export async function coverCommits(
  shelf: Shelf,
  commits: readonly Commit[],
  digests: (commits: Commit[]) => Promise<Map<string, string>>,
): Promise<Map<string, Cover>> {
  await shelf.open(commits.flatMap((commit) => exactly(shelf, commit)));
  const covers = new Map<string, Cover>();
  for (const commit of commits) {
    const receipt = exactCover(shelf, commit);
    if (receipt) covers.set(commit.id, { how: "exact", receipts: [receipt] });
    else if (commit.merged.length > 0)
      covers.set(commit.id, { how: "none", refused: nearestMiss(shelf, exactly(shelf, commit)) });
  }

  const rest = commits.filter(({ id }) => !covers.has(id));
  const digestOf = await digests(rest);
  const leads = rest.map((commit) => {
    const digest = digestOf.get(commit.id) ?? "";
    const same = shelf.with("change", shortChange(digest));
    return { commit, digest, same, links: linksOf(shelf, commit), siblings: shelf.with("base", commit.parentTree) };
  });
  await shelf.open(leads.flatMap(({ same, links, siblings }) => [...same, ...links, ...siblings]));

  for (const { commit, digest, same, links, siblings } of leads) {
    const rebased = approvals(shelf, same).filter(({ change }) => change.digest === digest);
    const approved = links.filter((link) => "receipt" in shelf.standing(link));
    const chain = chainOf(commit, approved)?.flatMap((link) => approvals(shelf, [link]));
    if (rebased.length > 0) covers.set(commit.id, { how: "rebased", receipts: rebased.slice(-1) });
    else if (chain) covers.set(commit.id, { how: "squashed", receipts: chain });
    else {
      const refused = nearestMiss(shelf, [...exactly(shelf, commit), ...same, ...(chainOf(commit, links) ?? [])]);
      covers.set(commit.id, { how: "none", refused, sibling: approvals(shelf, siblings).at(-1) });
    }
  }
  return covers;
}

/** The files that are named after the commit's tree and its parent's. */
export function exactly(shelf: Shelf, { tree, parentTree }: Commit): Entry[] {
  return shelf.with("result", tree).filter(({ base }) => base === parentTree);
}

/** The newest approval among those, which have to be open. */
export function exactCover(shelf: Shelf, commit: Commit): Receipt | undefined {
  // Any other receipt says nothing of what a merge drops, so an old one could take a branch back to its day.
  return approvals(shelf, exactly(shelf, commit)).findLast(({ merged_trees = [] }) =>
    commit.merged.every((tree) => merged_trees.includes(tree)),
  );
}

/** The files that lie on some way from the parent's tree to the commit's. */
export function chainsTo(shelf: Shelf, commit: Commit): Entry[] {
  const links = linksOf(shelf, commit).filter(({ base }) => base !== commit.tree);
  const trees = new Set([commit.parentTree]);
  for (const reached of trees) for (const { base, result } of links) if (base === reached) trees.add(result);
  return links.filter(({ base }) => trees.has(base));
}

/** Oldest first. */
function approvals(shelf: Shelf, entries: readonly Entry[]): Receipt[] {
  return entries
    .map((entry) => shelf.standing(entry))
    .flatMap((standing) => ("receipt" in standing ? [standing.receipt] : []))
    .sort((one, other) => (one.signed_at < other.signed_at ? -1 : 1));
}

function nearestMiss(shelf: Shelf, entries: readonly Entry[]): Refusal | undefined {
  const refusals = entries.map((entry) => shelf.standing(entry)).filter((standing) => "refusal" in standing);
  return refusals.sort((one, other) => REFUSALS.indexOf(one.refusal) - REFUSALS.indexOf(other.refusal))[0];
}

/** The files that could be links of a chain to the commit's tree, nearest first. None unless one starts at its parent's. */
function linksOf(shelf: Shelf, { tree, parentTree }: Commit): Entry[] {
  if (shelf.with("base", parentTree).length === 0) return [];
  const links: Entry[] = [];
  const trees = new Set([tree]);
  for (const reached of trees) {
    if (links.length >= MOST_LINKS) break;
    for (const link of shelf.with("result", reached)) {
      links.push(link);
      if (link.base !== parentTree) trees.add(link.base);
    }
  }
  return links.some(({ base }) => base === parentTree) ? links : [];
}

/** A way from the parent's tree to the commit's along these links, in order. */
function chainOf({ tree, parentTree }: Commit, links: readonly Entry[]): Entry[] | undefined {
  const ways = new Map<string, Entry[]>([[tree, []]]);
  for (const [reached, way] of ways) {
    for (const link of links) if (link.result === reached && !ways.has(link.base)) ways.set(link.base, [link, ...way]);
    if (ways.has(parentTree)) break;
  }
  return ways.get(parentTree);
}
