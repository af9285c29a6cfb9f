// The user's Ed25519 key: a PEM file, and one line for its public half.
import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { Config } from "../contracts/config.ts";
import { hasCode, messageOf, UserError } from "../system/errors.ts";
import { lstat } from "../system/files.ts";
import { createState, expandHome, statePath } from "../system/state.ts";

/** The record of a session from before there were receipts has no such table. */
export type KeySettings = Partial<Pick<Config, "receipt">>;

export const MAX_KEY_BYTES = 64 * 1024;

const PREFIX = "ed25519:";
const LINE = /^ed25519:[\w-]{43}$/;

export function keyFile({ receipt }: KeySettings): string {
  return receipt?.key ? expandHome(receipt.key) : statePath("keys", "signing.pem");
}

/**
 * The default key is made on first use. One at a path of the user's is not: its absence is more likely a secret
 * that was not mounted, and the sandboxes that are running could not hide a file that appears after their start.
 */
export function signingKey(settings: KeySettings): KeyObject {
  if (!settings.receipt?.key) makeKey(settings);
  const file = keyFile(settings);
  if (!lstat(file))
    throw new UserError(`There is no signing key at ${file}.`, "Restore it, or make one with `csa key`.");
  try {
    const key = createPrivateKey(fs.readFileSync(file));
    if (key.asymmetricKeyType === "ed25519") return key;
    throw new Error(`it is ${key.asymmetricKeyType}, not Ed25519`);
  } catch (error) {
    throw new UserError(
      `The signing key ${file} cannot be used (${messageOf(error)}).`,
      "Restore it, or move it away and make another with `csa key`.",
    );
  }
}

/** Leaves a key that is there. A link appears whole and never replaces a file, so of two first users both get the same. */
export function makeKey(settings: KeySettings): void {
  const file = keyFile(settings);
  if (lstat(file)) return;
  createState();
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  const draft = `${file}.${process.pid}.draft`;
  try {
    fs.writeFileSync(draft, pem, { mode: 0o600, flush: true });
    fs.linkSync(draft, file);
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

export function keyLine(key: KeyObject): string {
  return PREFIX + key.export({ format: "jwk" }).x;
}

/** The key in a line, which may go on with a name, or in a PEM text. */
export function parseKey(text: string): KeyObject | undefined {
  const [word = ""] = text.trim().split(/\s/);
  try {
    const key = LINE.test(word)
      ? createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x: word.slice(PREFIX.length) } })
      : createPublicKey(text);
    return key.asymmetricKeyType === "ed25519" ? key : undefined;
  } catch {
    return undefined;
  }
}

/** Keys by their lines. */
export type Keyring = ReadonlyMap<string, KeyObject>;

/** What is no key trusts nobody, so it can be passed over: it may be of a kind that a later release reads. */
export function keyring(texts: readonly string[]): Keyring {
  return new Map(texts.flatMap((text) => parseKey(text) ?? []).map((key) => [keyLine(key), key]));
}
