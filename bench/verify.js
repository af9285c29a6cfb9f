// The rows for `csa verify`: a history in which every commit has a receipt, against a tenth or a thousandth of it.
import assert from "node:assert/strict";
import { createHash, createPrivateKey, sign } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { commit, createRepository, TEST } from "./repository.js";
import { createUser } from "./user.js";

export const VERIFY_ROWS = [
  { name: "verify", rounds: 11, ...row(1000, 1) },
  { name: "verify-large", rounds: 5, ...row(10_000, 1000) },
  { name: "verify-rebased", rounds: 7, ...row(1000, 1, { rebased: true }) },
];

function row(many, few, { rebased = false } = {}) {
  const commits = (amount) =>
    `${amount.toLocaleString("en")} ${rebased ? "rebased " : ""}commit${amount > 1 ? "s" : ""}`;
  return {
    title: `csa verify, ${commits(many)}`,
    peer: `The same, ${commits(few)}`,
    // Each side has a repository of its own, so that the smaller does not pay for the larger's store.
    prepare: (scratch) => Promise.all([many, few].map((amount) => verifier(scratch, amount, rebased))),
  };
}

async function verifier(scratch, amount, rebased) {
  const { root } = await createRepository(scratch, 100);
  const user = createUser(scratch)({ cwd: root });
  const git = async (input, ...args) => (await user("git", args, { input, stripFinalNewline: false })).stdout;
  const { key, file } = JSON.parse((await user`csa key --json`).stdout);

  // One real receipt is the pattern for the others.
  fs.writeFileSync(path.join(root, "src/double.sh"), "echo $(($1 * 2))\n");
  const { receipt_path } = JSON.parse((await user`csa check --json --done-when ${`\`${TEST}\` passes`}`).stdout);
  const pattern = JSON.parse(fs.readFileSync(receipt_path, "utf8"));

  await git(history("approved", amount, []), "fast-import");
  if (rebased) await git(history("rebased", amount, [["newer.txt", "Newer work"]]), "fast-import");
  const trees = (await git("", "log", "--reverse", "--format=%T", `-${amount + 1}`, "approved")).trim().split("\n");
  const pairs = trees.slice(1).map((tree, index) => [trees[index], tree]);
  const diffs = (await git(pairs.map((pair) => `${pair.join(" ")}\n`).join(""), "diff-tree", "--stdin", "-r", "-z"))
    .split(/\w{40} \w{40}\n/)
    .slice(1);
  const secret = createPrivateKey(fs.readFileSync(file));
  const receipts = pairs.map((pair, index) => receipt(pattern, pair, sha256(diffs[index]), secret));
  await git(commit("refs/notes/csa", receipts, "refs/notes/csa^0"), "fast-import");

  const tip = rebased ? "rebased" : "approved";
  return async () => {
    const { stdout, durationMs } = await user`csa verify --range ${`${tip}~${amount}..${tip}`} --key ${key}`;
    assert.match(stdout, new RegExp(`^VERIFIED: ${amount} commit`));
    assert.equal(stdout.match(/Carried over/g)?.length ?? 0, rebased ? amount : 0);
    return durationMs;
  };
}

function history(branch, amount, first) {
  const ref = `refs/heads/${branch}`;
  const edits = Array.from({ length: amount }, (_, index) => [[`lib/0/${index % 50}.txt`, `Edit ${index}\n`]]);
  return commit(ref, first, "refs/heads/main") + edits.map((files) => commit(ref, files)).join("");
}

function receipt({ payloadType, payload }, [base, result], digest, key) {
  const statement = JSON.parse(Buffer.from(payload, "base64"));
  const { predicate, subject } = statement;
  Object.assign(predicate, { base_tree: base, result_tree: result, change: { ...predicate.change, digest } });
  [subject[0].digest.gitTree, subject[1].digest.sha256] = [result, digest];
  const body = JSON.stringify(statement);
  const signed = Buffer.from(`DSSEv1 ${payloadType.length} ${payloadType} ${Buffer.byteLength(body)} ${body}`);
  const signatures = [{ sig: sign(null, signed, key).toString("base64") }];
  const envelope = JSON.stringify({ payloadType, payload: Buffer.from(body).toString("base64"), signatures });
  const name = [base, result, digest.slice(0, 16), sha256(envelope).slice(0, 12)].join("-");
  return [`receipts/${result.slice(0, 2)}/${name}.json`, envelope];
}

function sha256(text) {
  return createHash("sha256").update(text).digest("hex");
}
