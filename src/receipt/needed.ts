// Which receipts may go to a remote. A receipt holds the commands of its checks, so that of private work stays behind.
import type { Receipt } from "../contracts/receipt.ts";
import { UserError } from "../system/errors.ts";
import type { Checkout } from "../system/git.ts";
import { type Commit, changeDigests, fileAt, readHistory } from "./commits.ts";
import { chainsTo, exactCover, exactly } from "./cover.ts";
import { readEnvelope } from "./envelope.ts";
import { keyring } from "./key.ts";
import { readSettings, type Settings, withdraws } from "./policy.ts";
import { Shelf } from "./shelf.ts";
import { unmoveSquashes } from "./squash.ts";
import { type Entry, identity, readReceipts, shortChange } from "./store.ts";

export interface Destination {
  /** The commit that the remote is getting. */
  commit: string;
  /** Its branches and tags. Those that this clone lacks are passed over. */
  tips: string[];
  /** The same, without the branch that is being pushed. */
  others: string[];
  published: Entry[];
}

/** Telling a rebased commit takes its diff. Rebasing renews a commit's date, so it is among the newest. */
const MOST_RECENT = 1000;

/** Those of the stored files that the remote lacks, and that a verification of its commits can call for. */
export async function neededReceipts(at: Checkout, stored: Entry[], destination: Destination): Promise<Entry[]> {
  const published = new Set(destination.published.map(identity));
  const unsent = stored.filter((entry) => !published.has(identity(entry)));
  if (unsent.length === 0) return [];
  const wanted = new Set(await leads(at, stored, destination));
  const going = unsent.filter((entry) => wanted.has(entry));
  const staying = unsent.filter((entry) => !wanted.has(entry));
  return [...going, ...(await withdrawalsOf(at, [...destination.published, ...going], staying))];
}

/**
 * CI may have other keys and another gate than are known here, so every receipt of a commit's very files counts, and
 * unless one of those covers it, every one that could be carried over.
 */
async function leads(at: Checkout, stored: Entry[], { commit, tips, others }: Destination): Promise<Entry[]> {
  const [coming, there, squash, settings] = await Promise.all([
    readHistory(at, [commit, ...tips.map((tip) => `^${tip}`)]),
    readHistory(at, tips),
    squashOf(at, commit, others),
    settingsAt(at, commit),
  ]);
  const shelf = new Shelf(stored, (wanted) => readReceipts(at, wanted), {
    keys: keyring(settings.verify.keys),
    settings,
  });
  const groups = [coming, there.slice(0, MOST_RECENT)];
  await shelf.open(groups.flat().flatMap((each) => exactly(shelf, each)));
  const isBare = (each: Commit): boolean =>
    each.tree !== each.parentTree && each.merged.length === 0 && !exactCover(shelf, each);
  const bare = [...groups.map((group) => group.filter(isBare).reverse()), squash];
  const carried = await Promise.all(bare.map((group) => carriedTo(at, shelf, group)));
  return [...spanning(shelf, [...coming, ...there]), ...carried.flat()];
}

/** The one commit that a forge would make of the branch, if that has several. */
async function squashOf(at: Checkout, commit: string, others: string[]): Promise<Commit[]> {
  const [tip, ...rest] =
    others.length > 0 ? await readHistory(at, [commit, ...others.map((other) => `^${other}`)]) : [];
  const { parent, parentTree = "" } = rest.at(-1) ?? {};
  return tip && parent ? [{ ...tip, parents: [parent], parent, parentTree, merged: [] }] : [];
}

/** From the files of one commit to those of a later one: a range's receipt covers the squash that a forge makes of it. */
function spanning(shelf: Shelf, newestFirst: Commit[]): Entry[] {
  const lastAsBase = new Map(newestFirst.map(({ parentTree }, index) => [parentTree, index]));
  return newestFirst.flatMap(({ tree }, index) =>
    shelf.with("result", tree).filter(({ base }) => base !== tree && (lastAsBase.get(base) ?? -1) >= index),
  );
}

async function carriedTo(at: Checkout, shelf: Shelf, commits: Commit[]): Promise<Entry[]> {
  const [digests, copies] = await Promise.all([changeDigests(at, commits), unmoveSquashes(at, shelf, commits)]);
  return [
    ...[...digests.values()].flatMap((digest) => shelf.with("change", shortChange(digest))),
    ...[...commits, ...copies].flatMap((commit) => chainsTo(shelf, commit)),
  ];
}

/** A csa.toml that cannot be read trusts nobody, and is no reason to hold up a push. */
async function settingsAt(at: Checkout, commit: string): Promise<Settings> {
  try {
    return readSettings((await fileAt(at, commit, "csa.toml")) ?? "", "csa.toml");
  } catch (error) {
    if (error instanceof UserError) return readSettings("", "csa.toml");
    throw error;
  }
}

/** An approval that is out can cover any later commit of the same change, so its withdrawal follows it regardless. */
async function withdrawalsOf(at: Checkout, out: Entry[], staying: Entry[]): Promise<Entry[]> {
  const sharing = (entries: Entry[], others: Entry[]): Entry[] => {
    const changes = new Set(others.map(({ change }) => change));
    return entries.filter(({ change }) => changes.has(change));
  };
  const [approvals, suspects] = await Promise.all([
    readAll(at, sharing(out, staying)),
    readAll(at, sharing(staying, out)),
  ]);
  return suspects.flatMap(([entry, later]) => (approvals.some(([, each]) => withdraws(later, each)) ? [entry] : []));
}

async function readAll(at: Checkout, entries: Entry[]): Promise<[Entry, Receipt][]> {
  const read: [Entry, Receipt][] = [];
  for await (const [entry, text = ""] of readReceipts(at, entries)) {
    const receipt = readEnvelope(text);
    if (receipt) read.push([entry, receipt]);
  }
  return read;
}
