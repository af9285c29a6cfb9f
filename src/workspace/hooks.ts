// Finds the caller's hooks and puts them into a workspace. A clone has none, and husky's are git-ignored,
// so without this a commit there would succeed with no hook run and no warning.
import fs from "node:fs";
import path from "node:path";
import { canAccess, isWithin, list, lstat, readText, realPath, remove } from "../system/files.ts";
import { entries, git } from "../system/git.ts";
import { expandHome } from "../system/state.ts";
import { replacePath } from "../system/text.ts";
import { copyInto } from "./copy.ts";
import { managerCommands, managerFiles } from "./hook-managers.ts";
import { type Repository, setting } from "./repository.ts";

export const COMMIT_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];

export interface Hooks {
  /** Where git looks for them, absolute. */
  folder: string;
  /** If they lie among the caller's files: the folder that holds them with their scripts, relative to the root. */
  home?: string;
  /** Whether a commit runs any. */
  active: boolean;
}

export function findHooks(repository: Repository): Hooks {
  const { root, commonDir } = repository;
  const configured = setting(repository, "core.hookspath");
  const folder = configured ? path.resolve(root, expandHome(configured)) : path.join(commonDir, "hooks");
  const inFiles = isWithin(root, folder) && folder !== root && !isWithin(commonDir, folder);
  // husky's hooks are stubs in `_`, which start the scripts one folder up.
  const home = inFiles ? path.relative(root, folder).replace(/\/_$/, "") : undefined;
  const active =
    COMMIT_HOOKS.some((name) => canAccess(path.join(folder, name), fs.constants.X_OK)) ||
    repository.config.some(({ key }) => /^hook\..+\.command$/.test(key));
  return { folder, home, active };
}

/** The caller's files and folders that are hooks, relative to the root: their home, and the targets of links. */
export function hookPaths(repository: Repository, hooks: Hooks): string[] {
  const linked = list(hooks.folder).flatMap((name) => linkTarget(repository, path.join(hooks.folder, name)) ?? []);
  return hooks.home ? [hooks.home, ...linked] : linked;
}

/** The shell text of the hooks that a commit runs, and the commands that a hook manager would. */
export function hookScripts({ root }: Repository, hooks: Hooks): string[] {
  const folders = new Set([hooks.folder, path.join(root, hooks.home ?? hooks.folder)]);
  const scripts = [...folders].flatMap((folder) =>
    COMMIT_HOOKS.flatMap((name) => readText(path.join(folder, name)) ?? []),
  );
  return hooks.active ? [...scripts, ...managerCommands(root)] : scripts;
}

/** The hooks' files that no commit holds, such as husky's stubs or a personal lefthook config. */
export async function ignoredHookFiles(repository: Repository, hooks: Hooks): Promise<string[]> {
  const paths = [...(hooks.home ? [hooks.home] : []), ...(hooks.active ? managerFiles(repository.root) : [])];
  if (paths.length === 0) return [];
  const pathspecs = paths.map((file) => `:(literal)${file}`);
  return entries(
    await git(repository, ["ls-files", "--others", "--ignored", "--exclude-standard", "-z", "--", ...pathspecs]),
  );
}

/**
 * Copies the hooks in, once `.git` is written. `pinned` keeps them as the caller has them, whatever the change did to their files.
 */
export function installHooks(repository: Repository, hooks: Hooks, root: string, pinned: boolean): void {
  if (hooks.home) {
    if (!pinned) return;
    remove(path.join(root, pinnedHome(hooks.home)));
    copyInto(root, pinnedHome(hooks.home), path.join(repository.root, hooks.home), "all");
  } else if (isWithin(repository.commonDir, hooks.folder)) {
    for (const name of list(hooks.folder).filter((file) => !file.endsWith(".sample"))) {
      const [source, target] = [path.join(hooks.folder, name), path.join(".git/hooks", name)];
      const linked = linkTarget(repository, source);
      if (pinned || !linked || !lstat(path.join(root, linked))) {
        copyInto(root, target, source, "all");
        stayInWorkspace(path.join(root, target), repository.root, root);
      } else {
        // A script that finds its siblings through the link has to find the workspace's.
        fs.mkdirSync(path.join(root, ".git/hooks"), { recursive: true });
        fs.symlinkSync(path.join(root, linked), path.join(root, target));
      }
    }
  }
}

/** The workspace's `core.hooksPath`. It is set only if the caller's is, since hook managers then refuse to install. */
export function hooksPathIn(repository: Repository, hooks: Hooks, root: string, pinned: boolean): string | undefined {
  if (!setting(repository, "core.hookspath")) return undefined;
  if (!hooks.home) return isWithin(repository.commonDir, hooks.folder) ? path.join(root, ".git/hooks") : hooks.folder;
  const below = path.relative(path.join(repository.root, hooks.home), hooks.folder);
  return path.join(pinned ? pinnedHome(hooks.home) : hooks.home, below);
}

/** At the same depth as the real one, for scripts that find the root from their own path. */
export function pinnedHome(home: string): string {
  return path.join(path.dirname(home), ".csa-hooks");
}

/** A hook that goes to the caller's checkout by its full path would pass without seeing the change. */
function stayInWorkspace(hook: string, caller: string, root: string): void {
  const text = lstat(hook)?.isFile() ? fs.readFileSync(hook, "utf8") : "";
  if (!text.startsWith("#!") || !text.includes(caller)) return;
  fs.writeFileSync(
    hook,
    text.replace(/(?:\bcd|\s-C) .*/g, (line) => replacePath(line, caller, root)),
  );
}

function linkTarget({ root, commonDir }: Repository, file: string): string | undefined {
  const target = realPath(file);
  return target !== file && isWithin(root, target) && !isWithin(commonDir, target)
    ? path.relative(root, target)
    : undefined;
}
