// Code can pass its checks thanks to a file that its agent left in a temp folder, or pass because no check needs
// a file that git ignores. Neither file lands with it.

import fs from "node:fs";
import path from "node:path";
import type { Work } from "../contracts/evidence.ts";
import { MAX_SCRIPT_BYTES } from "../contracts/limits.ts";
import { canAccess, isWithin, list, lstat, untrustedText } from "../system/files.ts";
import { tempFolders } from "../system/state.ts";
import { changedLines } from "../workspace/objects.ts";
import { isToolFile, stemOf } from "../workspace/output.ts";
import type { Site } from "../workspace/site.ts";

export interface Leftovers {
  /** The agent's workspace. */
  root: string;
  /** The git-ignored files that it wrote there. */
  ignored: string[];
  /** When its session began. */
  since: number;
}

const MENTIONS_TEMP = /tmp|temp[_-]?(dir|path|folder)/i;

const PATH_PART = /(?<=\/)[\w-]+|(?<=["'`])[\w-]+(?=["'`/])/g;
const IMPORTS = /\b(import|from|require(_relative)?|include|use|using|mod)\b/;

/** The files that the agent left behind, and that the change's new lines name. */
export async function namedLeftovers(site: Site, work: Work, { root, ignored, since }: Leftovers): Promise<string[]> {
  const mentionsTemp = (file: string): boolean =>
    MENTIONS_TEMP.test(untrustedText(path.join(root, file), MAX_SCRIPT_BYTES) ?? "");
  // This spares most changes a process.
  if (ignored.length === 0 && !work.change.files.some(mentionsTemp)) return [];
  const { added } = await changedLines(site.repository, site.start.base, work.commit, ":(exclude)*ignore");
  const text = added.join("\n");
  const inTemp = MENTIONS_TEMP.test(text) ? namedInTemp(text) : [];
  return [...namedInCode(ignored, added), ...inTemp.filter((file) => !isToolFile(file) && isNewer(file, since))];
}

/** By its whole name, or without its extension where that is in a path, in quotes or in an import. */
function namedInCode(files: string[], lines: string[]): string[] {
  const stems = new Set(lines.flatMap((line) => line.match(IMPORTS.test(line) ? /[\w-]+/g : PATH_PART) ?? []));
  // A folder is imported by its own name.
  const importedAs = (file: string): string =>
    /^(index|__init__|mod)$/.test(stemOf(file)) || file.endsWith(".go")
      ? path.basename(path.dirname(file))
      : stemOf(file);
  return files.filter(
    (file) => stems.has(importedAs(file)) || lines.some((line) => line.includes(path.basename(file))),
  );
}

/** By a whole path, or by a name that the code joins to a temp folder. */
function namedInTemp(text: string): string[] {
  const [paths, names] = [new Set(text.match(/\/[\w./-]+/g)), new Set(text.match(/[\w.-]+/g))];
  const found = [...new Set(tempFolders())].flatMap((folder) => [
    ...[...paths].filter((file) => isWithin(folder, path.dirname(file))),
    ...list(folder)
      .filter((name) => names.has(name))
      .map((name) => path.join(folder, name)),
  ]);
  return [...new Set(found)];
}

/** A folder changes whenever any program uses it, so there its making counts. */
function isNewer(file: string, time: number): boolean {
  const stats = canAccess(file, fs.constants.F_OK) ? lstat(file) : undefined;
  return stats !== undefined && (stats.isDirectory() ? stats.birthtimeMs : stats.ctimeMs) >= time;
}
