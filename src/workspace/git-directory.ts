// A workspace is a clone that borrows the caller's objects. Its `.git` is a handful of small files, written
// afresh for every use, so that nothing an earlier agent or check did to it survives.
import fs from "node:fs";
import path from "node:path";
import { copyIndex, list, lstat, readText, remove, write } from "../system/files.ts";
import { isSecretName } from "../system/secrets.ts";
import { type ConfigEntry, type Repository, setting } from "./repository.ts";

/** Config that reaches a remote, signs, or describes the layout of the caller's own repository. */
const NOT_INHERITED =
  /^(remote|branch|url|http|credential|include|includeif|extensions|submodule|gpg|index|maintenance|sendemail)\.|^core\.(bare|worktree|repositoryformatversion|sparsecheckout\w*|fsmonitor|splitindex|hookspath)$|^lfs\./;

const OWN = [
  ["commit.gpgsign", "false"],
  ["tag.gpgsign", "false"],
  ["core.fsmonitor", "false"],
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
] as const;

const FOLDERS = ["", "info", "objects", "objects/info", "refs", "refs/heads"];

export interface Clone {
  root: string;
  /** Copied, so that what it holds beyond `head` shows as staged. */
  index: string;
  head: string;
  branch: string | null;
  /** Patterns to ignore besides the caller's. */
  excludes?: string[];
  hooksPath?: string;
}

export function writeGitDirectory(repository: Repository, clone: Clone): void {
  const at = (name: string): string => path.join(clone.root, ".git", name);
  const callers = (name: string): string | undefined => readText(path.join(repository.commonDir, name));
  empty(at(""), "");
  fs.mkdirSync(at("refs"), { recursive: true });
  write(at("objects/info/alternates"), `${path.join(repository.commonDir, "objects")}\n`);
  write(at("packed-refs"), repository.refs && `${repository.refs}\n`);
  write(at("HEAD"), clone.branch ? `ref: ${clone.branch}\n` : `${clone.head}\n`);
  if (clone.branch) write(at(clone.branch), `${clone.head}\n`);
  write(at("config"), config(repository, clone.hooksPath));
  write(at("info/exclude"), [callers("info/exclude") ?? "", ...(clone.excludes ?? []), ""].join("\n"));
  for (const name of ["info/attributes", "shallow"]) {
    const text = callers(name);
    if (text !== undefined) write(at(name), text);
  }
  copyIndex(clone.index, at("index"));
}

/** Removing a folder costs as much as ten files, so those that are about to be made again are only emptied. */
function empty(git: string, folder: string): void {
  const here = path.join(git, folder);
  const stats = lstat(here);
  if (stats?.isDirectory() && (stats.mode & 0o700) === 0o700 && FOLDERS.includes(folder))
    for (const name of list(here)) empty(git, path.join(folder, name));
  else if (stats?.isDirectory() === false) fs.unlinkSync(here);
  else remove(here);
}

/** Whether the entry holds a password or a token. */
export function holdsCredential({ key, value }: ConfigEntry): boolean {
  const name = key.slice(key.lastIndexOf(".") + 1);
  return name === "extraheader" || isSecretName(name) || /https?:\/\/[^/\s]+@|password=/.test(`${key} ${value}`);
}

function config(repository: Repository, hooksPath: string | undefined): string {
  const format = setting(repository, "extensions.objectformat");
  const inherited = repository.config.filter((entry) => !NOT_INHERITED.test(entry.key) && !holdsCredential(entry));
  const entries = [
    ["core.repositoryformatversion", format ? "1" : "0"],
    ...(format ? [["extensions.objectformat", format]] : []),
    ...inherited.map(({ key, value }) => [key, value]),
    ...(hooksPath ? [["core.hooksPath", hooksPath]] : []),
    ...OWN,
  ];
  return entries.map(([key = "", value = ""]) => configLines(key, value)).join("");
}

function configLines(key: string, value: string): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const [first, last] = [key.indexOf("."), key.lastIndexOf(".")];
  const subsection = first < last ? ` ${quoted(key.slice(first + 1, last))}` : "";
  return `[${key.slice(0, first)}${subsection}]\n\t${key.slice(last + 1)} = ${quoted(value)}\n`;
}
