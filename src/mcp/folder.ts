// An editor may start its servers in the home folder, and name its project only as a root.
import { fileURLToPath } from "node:url";
import { UserError } from "../system/errors.ts";
import { isWithin, realPath } from "../system/files.ts";

/** Where a call that names no folder acts. */
export function defaultFolder(started: string, roots: readonly { uri: string }[]): string {
  const folders = roots.filter(({ uri }) => uri.startsWith("file:///")).map(({ uri }) => realPath(fileURLToPath(uri)));
  const [first, second] = folders;
  if (first === undefined || folders.some((folder) => isWithin(folder, started))) return started;
  if (second === undefined) return first;
  throw new UserError(
    `Several folders are open: ${folders.join(", ")}.`,
    "Say which one with `cd`, as an absolute path.",
  );
}
