import { loadBundle } from "../system/bundle.ts";

/** Verifying, the key and pushing, loaded only now. */
export function receipts(): typeof import("../receipts.ts") {
  return loadBundle("receipts");
}
