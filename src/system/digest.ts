import { createHash } from "node:crypto";

/** A short name for some plain data, the same for equal data. */
export function digest(data: unknown): string {
  return createHash("sha256").update(JSON.stringify(data)).digest("hex").slice(0, 20);
}
