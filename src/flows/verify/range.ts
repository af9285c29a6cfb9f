// `csa verify --range`: it needs no agent, identity, sandbox or key of its own, and starts no process per commit.
import type { CommitVerification, RangeVerification, VerifyRequest } from "../../contracts/verification.ts";
import { asPushed, changeDigests, cleanMerges, fileAt, readRange } from "../../receipt/commits.ts";
import { coverCommits } from "../../receipt/cover.ts";
import { explainCommit } from "../../receipt/explain.ts";
import { keyring } from "../../receipt/key.ts";
import { readSettings } from "../../receipt/policy.ts";
import { Shelf } from "../../receipt/shelf.ts";
import { coverMovedSquashes } from "../../receipt/squash.ts";
import { listReceipts, readReceipts } from "../../receipt/store.ts";
import type { Checkout } from "../../system/git.ts";
import { count, oneLine } from "../../system/text.ts";
import { describeFailures, withRerunner } from "./rerun.ts";

/** `keys` are lines of `csa key`. */
export async function verifyRange(
  { root }: Checkout,
  request: Pick<VerifyRequest, "keys" | "exact" | "rerun" | "unconfined"> & { range: string },
  signal?: AbortSignal,
): Promise<RangeVerification> {
  const at = asPushed({ root });
  const { base, head, commits, shallow } = await readRange(at, request.range);
  // The rules are the base's, so that a range cannot vouch for itself.
  const [config, entries, merges] = await Promise.all([
    fileAt(at, base, "csa.toml"),
    listReceipts(at),
    cleanMerges(at, commits),
  ]);
  const source = `csa.toml at ${base.slice(0, 10)}`;
  const settings = readSettings(config ?? "", source);
  const keys = keyring([...settings.verify.keys, ...(request.keys ?? [])]);

  const shelf = new Shelf(entries ?? [], (wanted) => readReceipts(at, wanted), { keys, settings });
  const changing = commits.filter(({ id, tree, parentTree }) => tree !== parentTree && !merges.has(id));
  const covers = await coverCommits(shelf, changing, (rest) => changeDigests(at, rest));
  const bare = changing.filter(({ id }) => covers.get(id)?.how === "none");
  for (const [id, cover] of await coverMovedSquashes(at, shelf, bare)) covers.set(id, cover);
  const given = {
    exact: request.exact ?? false,
    rerun: request.rerun ?? false,
    fetched: entries !== undefined,
    shallow,
  };
  const found = commits.map((commit) => explainCommit(commit, covers.get(commit.id), given));

  const vouched = found.filter(({ receipts }) => receipts.length > 0);
  if (request.rerun && vouched.length > 0) {
    await withRerunner({ root, origin: base, settings, unconfined: request.unconfined, signal }, async (run) => {
      for (const each of vouched) Object.assign(each, afterRerun(await run(each.commit, each.receipts)));
    });
  }

  const missing = found.filter(({ covered }) => !covered).length;
  const all = `${count(found.length, "commit")} in ${oneLine(request.range)}`;
  const keyless = keys.size === 0 ? ` No key is trusted: ${source} lists none under [verify].` : "";
  const message =
    missing === 0
      ? `${all} ${found.length === 1 ? "is" : "are"} covered.`
      : `${missing} of ${all} ${missing === 1 ? "is" : "are"} not covered.${keyless}`;
  return { kind: "range", verified: missing === 0, message, base, head, commits: found };
}

function afterRerun(rerun: NonNullable<CommitVerification["rerun"]>): Partial<CommitVerification> {
  if (rerun.failed.length === 0) return { rerun };
  const fix = "Mend the commit, or whatever the check needs and this machine lacks.";
  return { rerun, covered: false, status: "check_failed", message: describeFailures(rerun), fix, receipts: [] };
}
