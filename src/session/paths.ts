import { statePath } from "../system/state.ts";

/** In the session's folder, which agents cannot write. */
export function sessionPath(id: string, ...parts: string[]): string {
  return statePath("sessions", id, ...parts);
}

export const RECORD_NAME = "record.jsonl";

export function recordFile(id: string): string {
  return sessionPath(id, RECORD_NAME);
}

export function resultFile(id: string): string {
  return sessionPath(id, "result.toml");
}

export function receiptFile(id: string): string {
  return sessionPath(id, "receipt.json");
}

/** The author's `CSA_SESSION_DIR`, which it can write. */
export function authorDir(id: string, ...parts: string[]): string {
  return sessionPath(id, "author", ...parts);
}

/** Only its supervisor writes a record, so others leave their wishes beside it. */
export function wishFile(id: string, wish: "cancel" | "land"): string {
  return sessionPath(id, `wish-${wish}`);
}

export const SESSION_LOCK = "session-";

/** Held while the sessions of dead supervisors are being recovered. */
export const RECOVERY_LOCK = "recovery";

export function planFile(id: string, name: "TODO.md" | "tasks.toml"): string {
  return authorDir(id, "artifacts", name);
}
