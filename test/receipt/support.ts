import { generateKeyPairSync } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { verifyRange } from "../../src/flows/verify/range.ts";
import { seal } from "../../src/receipt/envelope.ts";
import { keyLine } from "../../src/receipt/key.ts";
import { storeReceipts } from "../../src/receipt/store.ts";
import { measureChange } from "../../src/workspace/objects.ts";
import { openRepository } from "../../src/workspace/repository.ts";

export const newKey = () => generateKeyPairSync("ed25519").privateKey;
export const KEY = newKey();
export const LINE = keyLine(KEY);
export const TRUSTING = { "csa.toml": `[verify]\nkeys = ["${LINE}"]\n` };
export const PASSES = ["--done-when", "`sh verify.sh` passes"];

const example = path.resolve(import.meta.dirname, "../../contracts/examples/receipt.json");
const { version: _version, signer: _signer, ...APPROVAL } = JSON.parse(fs.readFileSync(example, "utf8"));

export function signed(fields = {}, key = KEY) {
  return seal({ ...APPROVAL, ...fields }, key);
}

export function payloadOf(envelope: string) {
  return Buffer.from(JSON.parse(envelope).payload, "base64").toString();
}

/** Stores a receipt for each of these commits, as a landing would have. */
export async function vouch(p, commits: string[], fields = {}, key = KEY) {
  const repository = await openRepository(p.root);
  const receipts = [];
  for (const commit of commits) {
    const script = `git rev-parse -q --verify '${commit}~^{tree}' || git mktree </dev/null; git rev-parse '${commit}^{tree}'`;
    const [base_tree, result_tree] = (await p.sh(script)).split("\n");
    const { digest } = await measureChange(repository, base_tree, result_tree);
    receipts.push(signed({ base_tree, result_tree, change: { ...APPROVAL.change, digest }, ...fields }, key));
  }
  await storeReceipts(repository, receipts);
}

/** Gives the project KEY as its own, and commits a csa.toml that trusts it, on a branch `base` too. */
export async function trustOwnKey(p, more = "") {
  p.write(`${p.state}/keys/signing.pem`, KEY.export({ type: "pkcs8", format: "pem" }));
  p.write("csa.toml", `${more}\n[verify]\nkeys = ["${LINE}"]\n`);
  await p.sh("git add -A && git commit -qm Trust && git branch -f base");
}

/** The status of each commit, with no start of `csa`. */
export async function found(p, range = `${p.start}..HEAD`, options = {}) {
  return (await verifyRange(p, { range, ...options })).commits.map(({ status }) => status).join(" ");
}

/** What the built `csa` says of each commit. The exit code has to agree. */
export async function statuses(p, range: string, ...flags: string[]) {
  const { stdout, stderr, exitCode } = await p.csa("verify", "--json", "--range", range, ...flags);
  expect(stdout, stderr).not.toBe("");
  const { verified, commits } = JSON.parse(stdout);
  expect(exitCode).toBe(verified ? 0 : 1);
  expect(verified).toBe(commits.every(({ covered }) => covered));
  return commits.map(({ status }) => status);
}
