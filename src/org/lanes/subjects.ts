// From what someone typed to the paths and names that are claimed.

import fs from "node:fs";
import path from "node:path";
import { foldersOf, matcher } from "../../contracts/paths.ts";
import { UserError } from "../../system/errors.ts";
import { isWithin, lstat, realPath } from "../../system/files.ts";
import { entries, git } from "../../system/git.ts";
import { once } from "../../system/once.ts";
import { head, oneLine } from "../../system/text.ts";
import type { Repository } from "../../workspace/repository.ts";
import { BOARD } from "./board.ts";
import { LOCKS } from "./claims.ts";
import { isName, isReserved, keyOf } from "./keys.ts";

const MAX_SUBJECTS = 20_000;

/** A folder or glob stands for the files that it covers now, since other tools look only for a file's own key. */
export async function subjectsFor(repository: Repository, typed: readonly string[]): Promise<string[]> {
  const { root } = repository;
  const known = once(() =>
    git(repository, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).then(entries),
  );
  const expand = async (word: string): Promise<string[]> => {
    const file = fromRoot(repository, word);
    const stats = lstat(path.join(root, file));
    if (stats && !stats.isDirectory()) return [file, ...linkTarget(root, file)];
    const found = (await known()).filter(coverage(root, file)).filter((each) => !each.endsWith("/"));
    if (found.length > 0) return found;
    if (!stats && !isPattern(word)) return [file];
    throw new UserError(`${shown(word)} covers no file.`, "Claim each new file by its own path.");
  };
  const subjects = [...new Set((await Promise.all(typed.map(expand))).flat())].sort();
  if (subjects.length > MAX_SUBJECTS)
    throw new UserError(
      `That is ${subjects.length} files, and the limit is ${MAX_SUBJECTS}.`,
      "Claim only what you will edit.",
    );
  for (const subject of subjects) requireClaimable(root, subject);
  return subjects;
}

/** A name stays as it is. Links among a path's folders are resolved, so that one file has one key. */
export function fromRoot({ root, folder }: Repository, word: string): string {
  if (word.trim() === "") throw new UserError("A path is empty.", "Give a file's path, or a name such as @database.");
  const given = path.resolve(root, folder, word);
  if (isName(word) && !lstat(given)) return word;
  const whole = word.endsWith("/") || realPath(given) === root;
  const file = whole ? realPath(given) : path.join(realPath(path.dirname(given)), path.basename(given));
  if (isWithin(root, file)) return path.relative(root, file) || ".";
  throw new UserError(`${shown(word)} is outside this checkout.`, `Give a path within ${root}.`);
}

/** Which paths a file, folder or glob covers. Brackets alone make no glob, as in `app/[id]/page.js`. */
export function coverage(root: string, file: string): (path: string) => boolean {
  if (!lstat(path.join(root, file)) && isPattern(file)) return matcher([`./${file}`]);
  return (each) => file === "." || isWithin(file, each);
}

function isPattern(word: string): boolean {
  return /[*?]|\{.*,.*\}|\/$/.test(word);
}

/** An edit through a link changes the file behind it. */
function linkTarget(root: string, file: string): string[] {
  const target = realPath(path.join(root, file));
  return isWithin(root, target) && lstat(target)?.isFile() ? [path.relative(root, target)] : [];
}

function requireClaimable(root: string, subject: string): void {
  if (isReserved(keyOf(subject)) || subject === BOARD || isWithin(LOCKS, subject))
    throw new UserError(
      `${shown(subject)} is part of the lanes' own protocol.`,
      "The other `csa lane` commands look after it.",
    );
  if (subject.split("/").includes(".git"))
    throw new UserError(`${shown(subject)} is git's own.`, "Claim the files of the project.");
  const nested = foldersOf(subject).find((folder) => fs.existsSync(path.join(root, folder, ".git")));
  if (nested)
    throw new UserError(
      `${shown(subject)} belongs to the repository in ${shown(nested)}.`,
      "Claim that folder, or use lanes in it.",
    );
}

function shown(word: string): string {
  return head(oneLine(word), 300);
}
