// What a claim's folder is called. Tools that know only `mkdir` must arrive at the same name.
import { digest } from "../../system/digest.ts";
import { head } from "../../system/text.ts";

export const GIT_TOKEN = "@git";
export const BOARD_TOKEN = "@board";

const ROLE_PREFIX = "@role__";
const MAX_NAME_BYTES = 255;

/** For a path from the root, or a name. `a/b` and `a__b` get the same key, and so block each other. */
export function keyOf(subject: string): string {
  const key = subject.replaceAll("/", "__");
  return Buffer.byteLength(key) <= MAX_NAME_BYTES ? key : head(key, 200) + digest(key);
}

export function roleKey(role: string): string {
  return keyOf(ROLE_PREFIX + role);
}

export function isRoleKey(key: string): boolean {
  return key.startsWith(ROLE_PREFIX);
}

export function roleOfKey(key: string): string | undefined {
  return isRoleKey(key) ? key.slice(ROLE_PREFIX.length) : undefined;
}

/** Whether the protocol itself uses this key. */
export function isReserved(key: string): boolean {
  return key === GIT_TOKEN || key === BOARD_TOKEN || isRoleKey(key);
}

/** Whether it reads as a name for something shared, such as `@memory-bank-index`. */
export function isName(subject: string): boolean {
  return /^@[^/.*?]+$/.test(subject);
}
