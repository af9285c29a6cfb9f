// Some space is set aside, so that on a full disk the work can still be saved, the truth recorded and the state cleaned.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { lstat } from "./files.ts";
import { statePath } from "./state.ts";

const HEADROOM_BYTES = 1024 * 1024;

/** Throws if the disk is full already, which is the cheapest time to find that out. */
export function keepHeadroom(): void {
  const file = statePath("headroom");
  // Random, since a file system that compresses would give zeros no space.
  if (lstat(file)?.size !== HEADROOM_BYTES) fs.writeFileSync(file, randomBytes(HEADROOM_BYTES));
}

export function releaseHeadroom(): void {
  fs.rmSync(statePath("headroom"), { force: true });
}
