import fs from "node:fs";
import path from "node:path";
import { UserError } from "../system/errors.ts";
import { lstat } from "../system/files.ts";
import { type Checkout, entries, git, tryGit } from "../system/git.ts";
import { oneLine } from "../system/text.ts";

/** The caller's repository, as far as a workspace has to resemble it. */
export interface Repository extends Checkout {
  gitDir: string;
  /** Differs from `gitDir` in a linked worktree. */
  commonDir: string;
  /** The folder that the caller stood in, relative to the root. */
  folder: string;
  config: ConfigEntry[];
  /** Branches, tags and remote-tracking refs, as `ID NAME` lines. */
  refs: string;
}

export interface ConfigEntry {
  /** Absolute. */
  file: string;
  key: string;
  value: string;
}

const LOCATE = ["--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir", "--show-prefix"];
const REFS = ["--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags"];

export async function openRepository(folder: string): Promise<Repository> {
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`There is no folder ${folder}.`, "Run csa in a git repository, or name one with --cd.");
  }
  const at = { root: folder };
  const [located, config, refs] = await Promise.all([
    tryGit(at, ["rev-parse", ...LOCATE]),
    tryGit(at, ["config", "--list", "--show-origin", "-z"]),
    tryGit(at, ["for-each-ref", ...REFS]),
  ]);
  if (located.exitCode !== 0) {
    throw new UserError(
      `${folder} is not in a git checkout that can be used (${oneLine(located.stderr)}).`,
      "Run csa in a git repository, name one with --cd, or make one with `git init`.",
    );
  }
  const [root = "", gitDir = "", commonDir = "", prefix = ""] = located.stdout.split("\n");
  return { root, gitDir, commonDir, folder: prefix, config: readEntries(config.stdout, root), refs: refs.stdout };
}

function readEntries(output: string, root: string): ConfigEntry[] {
  const fields = entries(output);
  return fields.flatMap((origin, index) => {
    if (index % 2 === 1 || !origin.startsWith("file:")) return [];
    const [key = "", ...lines] = (fields[index + 1] ?? "").split("\n");
    // A key with no value at all is git's shorthand for true.
    return [
      { file: path.resolve(root, origin.slice("file:".length)), key, value: lines.length ? lines.join("\n") : "true" },
    ];
  });
}

/** `key` is in lower case, as git lists it. */
export function setting(repository: Repository, key: string): string | undefined {
  return repository.config.findLast((entry) => entry.key === key)?.value;
}

export function isOn(repository: Repository, key: string): boolean {
  return /^(true|yes|on|1)$/i.test(setting(repository, key) ?? "");
}

/** Found out now, and not after an agent has been paid for work that cannot be committed. */
export async function requireIdentity(repository: Repository): Promise<void> {
  if (setting(repository, "user.name") && setting(repository, "user.email")) return;
  try {
    await Promise.all(["AUTHOR", "COMMITTER"].map((role) => git(repository, ["var", `GIT_${role}_IDENT`])));
  } catch {
    throw new UserError(
      "git does not know who you are, so it could not commit the work.",
      'Run `git config --global user.name "Your Name"` and `git config --global user.email you@example.com`.',
    );
  }
}

/** Opens it where a session's caller stood, or at the root if that folder is gone. */
export function reopenRepository({ root, folder }: { root: string; folder: string }): Promise<Repository> {
  if (!fs.existsSync(root)) {
    throw new UserError(
      `The session's repository is no longer at ${root}.`,
      "Move it back, or cherry-pick the work from refs/csa/ in it.",
    );
  }
  return openRepository(fs.existsSync(path.join(root, folder)) ? path.join(root, folder) : root);
}

const UNDER_WAY = {
  MERGE_HEAD: "merge",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  BISECT_LOG: "bisect",
};

/** What git is in the middle of, which a new commit would become part of. */
export function operationUnderWay({ gitDir }: Repository): string | undefined {
  return Object.entries(UNDER_WAY).find(([marker]) => lstat(path.join(gitDir, marker)))?.[1];
}
