import { posix } from "node:path";

/** The folder that an entry of a role's `reads` or `writes` means: `./notes/`, `notes/**` and `notes/MM/DD/` are `notes`. */
export function addressOf(written: string): string {
  return posix.normalize(written.trim()).replace(/(\/MM\/DD)?(\/\*\*)?\/?$/, "");
}
