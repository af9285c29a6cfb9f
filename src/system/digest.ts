import { createHash } from "node:crypto";

/** A short name for some plain data, the same for equal data. */
export function digest(data: unknown): string {
  return sha256(JSON.stringify(data)).slice(0, 20);
}

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}
