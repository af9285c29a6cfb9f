// The remote's store gets a commit of its own. The local store never goes, since its history holds every receipt.
import { setTimeout as sleep } from "node:timers/promises";
import { asPushed } from "../../receipt/commits.ts";
import { type Destination, neededReceipts } from "../../receipt/needed.ts";
import {
  extendStore,
  FETCHED_REF,
  listReceipts,
  listStore,
  mergeReceipts,
  RECEIPTS_REF,
  storeTip,
} from "../../receipt/store.ts";
import { type GitResult, tryGit, userGit } from "../../system/git.ts";
import { type Repository, setting } from "../../workspace/repository.ts";
import { failed } from "./failed.ts";

interface Sending {
  remote: string;
  /** The branch that the remote is about to get, and its commit. */
  ref: string;
  commit: string;
  signal?: AbortSignal;
}

/** Each round has a winner, so this many can push at once. */
const MOST_ROUNDS = 20;

/** Someone else's push came first: before git looked, or between its look and its write. */
const OVERTAKEN =
  /\t\[rejected\]|\t\[remote rejected\] \(.*(failed to update ref|cannot lock ref|failed to lock|incorrect old value|already exists)/;

/** Sends the receipts that the remote's commits need, and takes in those that it has. False if it is left with none. */
export async function pushReceipts(repository: Repository, sending: Sending): Promise<boolean> {
  const { remote, commit, signal } = sending;
  if (!(await listReceipts(repository))) return false;
  for (let round = 1; ; round++) {
    const { tips, others, theirs } = await survey(repository, sending);
    const [stored = [], published] = await Promise.all([
      listReceipts(repository),
      theirs ? listStore(repository, theirs) : [],
    ]);
    const needed = await neededReceipts(asPushed(repository), stored, { commit, tips, others, published });
    const store = needed.length > 0 ? await extendStore(repository, theirs, needed) : theirs;
    if (!store) return false;
    const sent = await send(repository, store, sending);
    if (sent.exitCode === 0) {
      await mergeReceipts(repository, store);
      return true;
    }
    if (!OVERTAKEN.test(sent.stdout) || round === MOST_ROUNDS)
      throw failed(`The receipts were not pushed to ${remote}, and so neither was the branch`, sent);
    await sleep(Math.random() * 100 * round, undefined, { signal });
  }
}

/** The remote's branches and tags, and its store, which is fetched. */
async function survey(
  repository: Repository,
  { remote, ref, signal }: Sending,
): Promise<Pick<Destination, "tips" | "others"> & { theirs?: string }> {
  const ask = async (args: string[]): Promise<string> => {
    const answer = await userGit(repository, args, signal);
    if (answer.exitCode === 0) return answer.stdout;
    throw failed(`The receipts of ${remote} could not be fetched, so nothing was pushed`, answer);
  };
  const source = await pushedTo(repository, remote);
  const listing = await ask(["ls-remote", "--", source, "refs/heads/*", "refs/tags/*", RECEIPTS_REF]);
  const refs = listing.split("\n").map((line) => line.split("\t"));
  const isNamed = setting(repository, `remote.${remote}.url`) !== undefined;
  const tipsOf = ([id = "", name = ""]: string[]): string[] => {
    if (name.startsWith("refs/tags/")) return [id];
    if (!name.startsWith("refs/heads/")) return [];
    // A branch may have moved on to a commit that this clone lacks.
    return isNamed ? [id, `refs/remotes/${remote}/${name.slice("refs/heads/".length)}`] : [id];
  };
  const [tips, others] = [refs.flatMap(tipsOf), refs.filter(([, name]) => name !== ref).flatMap(tipsOf)];
  const [theirs] = refs.find(([, name]) => name === RECEIPTS_REF) ?? [];
  if (!theirs || theirs === (await storeTip(repository))) return { tips, others, theirs };
  // Without --refmap, a fetch refspec for notes in the user's config would overwrite the local store.
  const quietly = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--refmap="];
  await ask(["fetch", ...quietly, "--", source, `+${RECEIPTS_REF}:${FETCHED_REF}`]);
  return { tips, others, theirs: await storeTip(repository, FETCHED_REF) };
}

/** The remote's name where that will do, since git would apply `insteadOf` to its URL a second time. */
async function pushedTo(repository: Repository, remote: string): Promise<string> {
  const url = async (...flags: string[]): Promise<string> =>
    (await tryGit(repository, ["remote", "get-url", ...flags, "--", remote])).stdout;
  const [fetched, pushed] = await Promise.all([url(), url("--push")]);
  return pushed === fetched ? remote : pushed;
}

function send(repository: Repository, store: string, { remote, signal }: Sending): Promise<GitResult> {
  // With that same refspec, git would take the local store for a tracking ref, and set it to what was pushed.
  const untracked = setting(repository, `remote.${remote}.url`)
    ? ["-c", `remote.${remote}.fetch=^${RECEIPTS_REF}`]
    : [];
  // The user's pre-push hook is about code, and runs for the branch.
  const alone = ["--no-verify", "--no-follow-tags", "--no-recurse-submodules"];
  const args = [...untracked, "push", "--porcelain", ...alone, "--", remote, `${store}:${RECEIPTS_REF}`];
  return userGit(repository, args, signal);
}
