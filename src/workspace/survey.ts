import path from "node:path";
import { list } from "../system/files.ts";
import { entries, git } from "../system/git.ts";
import { isDependency, RUST } from "./ecosystems.ts";
import { ignorePatterns } from "./files.ts";
import { findHooks } from "./hooks.ts";
import type { Install } from "./install-record.ts";
import type { Workspace } from "./pool.ts";
import { filesKey, type Setup } from "./setup-plan.ts";
import type { Site } from "./site.ts";
import { copiedSources, sourcesKey } from "./source-copies.ts";
import { checkoutsIn } from "./submodules.ts";

/** Sorts what setup has left in the workspace. */
export async function survey({ repository, config }: Site, workspace: Workspace, setup: Setup): Promise<Install> {
  const checkouts = await checkoutsIn(repository.root, workspace);
  const untracked = async (but: string[], ...flags: string[]): Promise<string[]> => {
    const listed = checkouts.map(async (checkout) => {
      const folder = path.relative(workspace.root, checkout.root) || ".";
      const excluded = ["__pycache__", ...ignorePatterns(but, folder)].map((pattern) => `--exclude=${pattern}`);
      const found = entries(await git(checkout, ["ls-files", "--others", "-z", ...flags, ...excluded]));
      return found.map((file) => path.join(folder, file.replace(/\/$/, "")));
    });
    return (await Promise.all(listed)).flat();
  };
  // An agent may add a patch or a plugin beside what Yarn keeps there.
  const opened = (file: string): string[] =>
    path.basename(file) === ".yarn" ? list(path.join(workspace.root, file)).map((name) => `${file}/${name}`) : [file];

  // Without a lockfile beside it, a `vendor` folder may as well have been built from the source.
  const locked = (vendor: string): boolean =>
    list(path.join(workspace.root, vendor, "..")).some((name) => /\.(lock|sum)$/.test(name));
  const installed = (file: string): boolean => isDependency(file) && (path.basename(file) !== "vendor" || locked(file));
  const copied = config.run.copy.map((file) => path.normalize(file));
  const dependencies = (await untracked(copied, "--directory")).flatMap(opened).filter(installed);
  const rust = setup.projects.filter(({ ecosystem }) => ecosystem === RUST);
  const targets = rust.map(({ folder }) => path.join(folder.path, "target"));
  const known = [...dependencies, ...targets, ...copied, findHooks(repository).home ?? ".husky"];
  const sources = copiedSources(workspace, setup, dependencies);
  return {
    key: setup.key,
    projects: setup.projects.map(({ folder }) => folder.path),
    dependencies,
    targets,
    sources,
    sourcesKey: sourcesKey(setup, sources),
    filesKey: filesKey(setup),
    generated: await untracked(known, "--directory", "--no-empty-directory"),
    unignored: await untracked(known, "--exclude-standard"),
  };
}
