import { sha256 } from "../system/digest.ts";

/**
 * The digest of the `--raw -z` entries that begin at `start`, read as latin1, and the index of the field after them.
 * It is that of the output of `git diff-tree -r -z --no-renames`, whether or not renames were looked for.
 */
export function digestRawDiff(fields: readonly string[], start = 0): { digest: string; end: number } {
  const files: [path: string, entry: string][] = [];
  let end = start;
  while (fields[end]?.startsWith(":")) {
    const [entry = "", path = "", renamed = ""] = fields.slice(end, end + 3);
    const [oldMode, newMode, oldBlob = "", newBlob, status = ""] = entry.split(" ");
    const none = "0".repeat(oldBlob.length);
    if (status.startsWith("R")) {
      files.push(
        [path, `${oldMode} 000000 ${oldBlob} ${none} D`],
        [renamed, `:000000 ${newMode} ${none} ${newBlob} A`],
      );
      end += 3;
    } else {
      files.push([path, entry]);
      end += 2;
    }
  }
  files.sort(([one], [other]) => (one < other ? -1 : 1));
  const listing = files.map(([path, entry]) => `${entry}\0${path}\0`).join("");
  return { digest: sha256(Buffer.from(listing, "latin1")), end };
}
