import path from "node:path";
import { digest } from "../system/digest.ts";
import { list } from "../system/files.ts";
import { entries, git } from "../system/git.ts";
import { pruneTarget } from "./cargo-target.ts";
import { isDependency, RUST } from "./ecosystems.ts";
import { ignorePatterns, type Layout, placeFiles } from "./files.ts";
import { isInstalled } from "./find-projects.ts";
import { findHooks } from "./hooks.ts";
import { fingerprint, type Install, readInstall, writeInstall } from "./install-record.ts";
import type { Workspace } from "./pool.ts";
import { mayGenerate, planSetup, regeneration, type Setup } from "./setup-plan.ts";
import { runShell } from "./shell.ts";
import type { Site } from "./site.ts";
import { copiedSources, outdateBuiltWheels, sourcesKey } from "./source-copies.ts";
import { checkoutsIn } from "./submodules.ts";

const ADVICE = "To prepare workspaces in another way, set `setup` under [run] in csa.toml.";

/** Brings a workspace to these files with their dependencies. Returns how setup failed, if it did. */
export async function prepare(site: Site, workspace: Workspace, layout: Layout): Promise<string | undefined> {
  const { origin } = site.start;
  await placeFiles(site, workspace, layout);
  const setup = await planSetup(site, workspace);
  let stale = isStale(workspace, setup);
  if (stale && layout.files !== origin && !site.start.foreign) {
    // Private dependencies need the user's credentials, which only the caller's own files may have.
    await prepare(site, workspace, { files: origin, head: origin });
    await placeFiles(site, workspace, layout);
    stale = isStale(workspace, setup);
  }

  const installed = readInstall(workspace);
  if (!stale) {
    if (!installed) return undefined;
    for (const target of installed.targets) pruneTarget(workspace.root, target);
    if (mayGenerate(site, workspace, setup, installed.dependencies) && installed.filesKey !== filesKey(setup)) {
      // Running over what is there would keep what was generated from a file that is gone.
      const dependencies = installed.dependencies.filter((folder) => path.basename(folder) !== "node_modules");
      writeInstall(workspace, { ...installed, dependencies, fingerprint: undefined });
      await placeFiles(site, workspace, layout);
      return runSetup(site, workspace, layout, setup, setup.install);
    }
    return runSetup(site, workspace, layout, setup, regeneration(site, setup, installed.generated));
  }
  writeInstall(workspace, undefined);
  if (installed) await placeFiles(site, workspace, layout);
  return missingProgram(site, setup) ?? runSetup(site, workspace, layout, setup, setup.install);
}

function isStale(workspace: Workspace, setup: Setup): boolean {
  const installed = readInstall(workspace);
  if (!installed) return setup.key !== "";
  return (
    installed.key !== setup.key ||
    installed.sourcesKey !== sourcesKey(setup, installed.sources) ||
    installed.fingerprint !== fingerprint(workspace, installed.dependencies)
  );
}

function filesKey({ files }: Setup): string {
  return digest([...files]);
}

function missingProgram({ config }: Site, { projects }: Setup): string | undefined {
  const project = config.run.setup ? undefined : projects.find((project) => !isInstalled(project));
  if (!project) return undefined;
  const { program, lockfile = project.ecosystem.manifest } = project.installer;
  return `${path.join(project.folder.path, lockfile)} needs ${program}, which is not installed or not on PATH. ${ADVICE}`;
}

async function runSetup(
  site: Site,
  workspace: Workspace,
  layout: Layout,
  setup: Setup,
  commands: readonly string[],
): Promise<string | undefined> {
  if (commands.length === 0) return undefined;
  if (commands.some((command) => setup.install.includes(command))) await outdateBuiltWheels(workspace, setup);
  const credentials = layout.files === site.start.origin && !site.start.foreign;
  for (const command of commands) {
    const { failure } = await runShell(site, workspace, {
      name: "setup",
      command,
      shown: command,
      network: "host",
      credentials,
    });
    if (failure) return `Setup \`${command}\` ${failure}${credentials && !site.config.run.setup ? `\n${ADVICE}` : ""}`;
  }
  const install = await survey(site, workspace, setup);
  writeInstall(workspace, install);
  // Install scripts edit tracked files and hooks, and neither is the change's doing.
  await placeFiles(site, workspace, layout, "ignored");
  // Only now, since a dependency may be a hard link to a file that git has just replaced.
  writeInstall(workspace, { ...install, fingerprint: fingerprint(workspace, install.dependencies) });
  return undefined;
}

/** Sorts what setup has left in the workspace. */
async function survey({ repository, config }: Site, workspace: Workspace, setup: Setup): Promise<Install> {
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
