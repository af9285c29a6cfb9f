// Receipts are files in the commits of one ref. A file is named after what it binds and its own digest, so that
// finding one reads no other, and two people's stores merge by union.

import { setTimeout as sleep } from "node:timers/promises";
import { MAX_RECEIPT_BYTES } from "../contracts/receipt.ts";
import { sha256 } from "../system/digest.ts";
import { ToolError } from "../system/errors.ts";
import { type Checkout, entries, type GitResult, git, importData, objectId, tryGit } from "../system/git.ts";
import { type Repository, setting } from "../workspace/repository.ts";
import type { Signed } from "./envelope.ts";

export const RECEIPTS_REF = "refs/notes/csa";

/** Where a remote's receipts are fetched to, so that no fetch can replace receipts that are not pushed yet. */
export const FETCHED_REF = "refs/notes/csa-fetched";

/** What a file's name says. Anyone can write a name, so it only tells which files are worth opening. */
export interface Entry {
  path: string;
  blob: string;
  bytes: number;
  base: string;
  result: string;
  change: string;
}

type Parents = [from?: string, merged?: string];

const IMPORT = ["fast-import", "--quiet", "--done", "--date-format=now"];
const FILE = /^\d+ blob (\w+) +(\d+)\t(receipts\/\w\w\/(\w+)-(\w+)-(\w+)-\w+\.json)$/;
const CHANGE_DIGITS = 16;
const BATCH_BYTES = 32 * 1024 * 1024;
const MOST_TRIES = 20;

/** A change's digest as a name has it. */
export function shortChange(digest: string | null): string {
  return digest?.slice(0, CHANGE_DIGITS) ?? "none";
}

/** Adds any number of receipts in one commit. */
export async function storeReceipts(repository: Repository, signed: readonly Signed[]): Promise<void> {
  if (signed.length === 0) return;
  const files = signed.map((each) => `M 100644 inline ${pathOf(each)}\n${importData(each.envelope)}`);
  await advance(repository, (tip) => commit(repository, "Add receipts", [tip], files));
}

/** Only for receipts that were stored just now: once another store has them, a merge brings them back. */
export async function unstoreReceipts(repository: Repository, signed: readonly Signed[]): Promise<void> {
  if (signed.length === 0) return;
  const files = signed.map((each) => `D ${pathOf(each)}\n`);
  await advance(repository, (tip) => commit(repository, "Take back receipts", [tip], files));
}

function pathOf({ receipt: { base_tree, result_tree, change }, envelope }: Signed): string {
  const name = [base_tree, result_tree, shortChange(change.digest), sha256(envelope).slice(0, 12)].join("-");
  return `receipts/${result_tree.slice(0, 2)}/${name}.json`;
}

/** Makes the store a descendant of this commit of another's, with the files of both. */
export function mergeReceipts(repository: Repository, theirs: string): Promise<void> {
  return advance(repository, async (tip) => {
    const merged = tip && (await tryGit(repository, ["merge-base", "--is-ancestor", theirs, tip]));
    if (merged && merged.exitCode === 0) return merged;
    const [ours, others] = await Promise.all([tip ? listStore(repository, tip) : [], listStore(repository, theirs)]);
    const known = new Set(others.map(identity));
    const files = ours.filter((entry) => !known.has(identity(entry))).map(copying);
    if (files.length > 0) return commit(repository, "Merge receipts", [theirs, tip], files);
    return tryGit(repository, ["update-ref", RECEIPTS_REF, theirs, tip ?? ""]);
  });
}

/** A commit that adds these files to another's store, or starts one. No ref holds it. */
export function extendStore(repository: Repository, theirs: string | undefined, added: Entry[]): Promise<string> {
  const scratch = "refs/csa/outgoing";
  const stream = [opening(repository, scratch, "Add receipts", [theirs]), ...added.map(copying)];
  return git(repository, IMPORT, `${stream.join("")}\nget-mark :1\nreset ${scratch}\ndone\n`);
}

/** The files of this clone's store and of those that were fetched beside it, or undefined if there is no store. */
export async function listReceipts(at: Checkout): Promise<Entry[] | undefined> {
  const refs = await git(at, ["for-each-ref", RECEIPTS_REF, `${RECEIPTS_REF}-*`]);
  // Someone else's ref may point at anything.
  const tips = refs.match(/^\w+(?= commit\t)/gm);
  if (!tips) return undefined;
  const listings = await Promise.all([...new Set(tips)].map((tip) => listStore(at, tip)));
  return [...new Map(listings.flat().map((entry) => [identity(entry), entry])).values()];
}

export async function listStore(at: Checkout, tip: string): Promise<Entry[]> {
  return entries(await git(at, ["ls-tree", "-r", "-z", "--full-tree", "-l", tip])).flatMap((line) => {
    const [, blob, bytes, path = "", base = "", result = "", change = ""] = FILE.exec(line) ?? [];
    return blob ? [{ path, blob, bytes: Number(bytes), base, result, change }] : [];
  });
}

/** With the content, since a damaged file may have a good one's name. */
export function identity({ path, blob }: Entry): string {
  return `${blob} ${path}`;
}

/** Gives each file's text, a batch at a time. One that is too large is not read, and has none. */
export async function* readReceipts(at: Checkout, wanted: Iterable<Entry>): AsyncGenerator<[Entry, string?]> {
  const batches: Entry[][] = [];
  let room = 0;
  for (const entry of wanted) {
    if (entry.bytes > MAX_RECEIPT_BYTES) {
      yield [entry];
      continue;
    }
    if (entry.bytes >= room) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    room -= entry.bytes;
    batches.at(-1)?.push(entry);
  }
  for (const batch of batches) {
    const ids = batch.map(({ blob }) => `${blob}\n`).join("");
    const output = await git({ ...at, encoding: "latin1" }, ["cat-file", "--batch"], ids);
    let offset = 0;
    for (const entry of batch) {
      const start = output.indexOf("\n", offset) + 1;
      offset = start + entry.bytes + 1;
      yield [entry, output.slice(start, offset - 1)];
    }
  }
}

export function storeTip(at: Checkout, ref = RECEIPTS_REF): Promise<string | undefined> {
  return objectId(at, `${ref}^{commit}`);
}

/** Git moves the ref only from the tip that was read, so whoever loses a race tries again on the winner's. */
async function advance(at: Checkout, step: (tip?: string) => Promise<GitResult>): Promise<void> {
  let tip = await storeTip(at);
  for (let tries = 1; ; tries++) {
    const { exitCode, stderr } = await step(tip);
    if (exitCode === 0) return;
    await sleep(Math.random() * 10 * tries);
    const before = tip;
    tip = await storeTip(at);
    if (tip === before || tries === MOST_TRIES) throw new ToolError(`${RECEIPTS_REF} cannot be written: ${stderr}`);
  }
}

/** One process writes the blobs, trees, commit and ref. */
function commit(repository: Repository, message: string, parents: Parents, files: string[]): Promise<GitResult> {
  return tryGit(repository, IMPORT, `${opening(repository, RECEIPTS_REF, message, parents)}${files.join("")}done\n`);
}

function opening(repository: Repository, ref: string, message: string, [from, merged]: Parents): string {
  const [name, email] = ["user.name", "user.email"].map((key) => setting(repository, key)?.replace(/[<>\n]/g, ""));
  return [
    `commit ${ref}\nmark :1\ncommitter ${name || "csa-runner"} <${email ?? ""}> now\n${importData(message)}`,
    from ? `from ${from}\n` : "",
    merged ? `merge ${merged}\n` : "",
  ].join("");
}

function copying({ blob, path }: Entry): string {
  return `M 100644 ${blob} ${path}\n`;
}
