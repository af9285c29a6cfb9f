import os from "node:os";
import { posix } from "node:path";
import { isWithin } from "../system/files.ts";
import { type Checkout, git } from "../system/git.ts";
import { statePath, tempFolders } from "../system/state.ts";

/** The symbolic links of a commit: each one's path, and its target from the root. A target outside starts with `/` or `..`. */
export type Links = Map<string, string>;

/** Links may lead through each other, or in a circle. */
const MOST_HOPS = 4;

export async function readLinks(at: Checkout, commit: string): Promise<Links> {
  const listing = `\0${await git(at, ["ls-tree", "-r", "-z", commit])}`;
  const links = [...listing.matchAll(/(?<=\0)120000 blob (\w+)\t([^\0]+)/g)];
  if (links.length === 0) return new Map();
  const targets = (await git(at, ["cat-file", "--batch=<link>"], links.map(([, blob]) => `${blob}\n`).join(""))).split(
    /\n?<link>\n/,
  );
  return new Map(
    links.map(([, , link = ""], index) => {
      const target = targets[index + 1] ?? "";
      return [link, posix.isAbsolute(target) ? target : posix.join(posix.dirname(link), target).replace(/\/$/, "")];
    }),
  );
}

/** Whether it leads to files that only this machine has, and that an agent may have put there. */
export function leadsOut(target = ""): boolean {
  return ["..", ...tempFolders(), os.homedir(), statePath()].some((folder) => isWithin(folder, target));
}

/** The files that `pick` picks under any of their names: with CLAUDE.md linked to it, rules.md is an instruction file. */
export function pickByAnyName(files: readonly string[], links: Links, pick: (paths: string[]) => string[]): string[] {
  const names = files.map((file) => namesOf(file, links, MOST_HOPS));
  const picked = new Set(pick(names.flat()));
  return files.filter((_, index) => names[index]?.some((name) => picked.has(name)));
}

function namesOf(file: string, links: Links, hops: number): string[] {
  if (hops === 0 || links.size === 0) return [file];
  // A link to a folder above itself would give a name to everything, without end.
  const leading = [...links].filter(([link, target]) => isWithin(target, file) && !isWithin(target, link));
  return [file, ...leading.flatMap(([link, target]) => namesOf(link + file.slice(target.length), links, hops - 1))];
}
