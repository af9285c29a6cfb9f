// Some sessions are found again by what they are about: a review by its trees, a batch by its file.

import fs from "node:fs";
import { digest } from "../system/digest.ts";
import { list, readText, remove, writeWhole } from "../system/files.ts";
import { statePath } from "../system/state.ts";
import { recordFile } from "./paths.ts";
import { findSession } from "./record.ts";
import type { Session } from "./session.ts";

export function keepAs(key: unknown, id: string): void {
  writeWhole(statePath("kept", digest(key)), id);
}

export function keptSession(key: unknown): Session | undefined {
  const id = readText(statePath("kept", digest(key)));
  return id ? findSession(id) : undefined;
}

/** The digest of the key that the session is kept under. */
export function keptUnder(id: string): string | undefined {
  return list(statePath("kept")).find((name) => readText(statePath("kept", name)) === id);
}

export function forgetRemovedSessions(): void {
  for (const file of list(statePath("kept")).map((name) => statePath("kept", name))) {
    if (!fs.existsSync(recordFile(readText(file) ?? ""))) remove(file);
  }
}
