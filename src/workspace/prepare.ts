import path from "node:path";
import { entries, git } from "../system/git.ts";
import { isDependency, planSetup, type Setup } from "./ecosystems.ts";
import { ignorePattern, type Layout, placeFiles } from "./files.ts";
import { findHooks } from "./hooks.ts";
import { fingerprint, readInstall, writeInstall } from "./install-record.ts";
import type { Workspace } from "./pool.ts";
import { runShell } from "./shell.ts";
import type { Site } from "./site.ts";

/** Brings a workspace to these files with their dependencies. Returns how setup failed, if it did. */
export async function prepare(site: Site, workspace: Workspace, layout: Layout): Promise<string | undefined> {
  const { origin } = site.start;
  await placeFiles(site, workspace, layout);
  let stale = isStale(site, workspace);
  if (stale && layout.files !== origin) {
    // Private dependencies need the user's credentials, which only the caller's own files may have.
    await prepare(site, workspace, { files: origin, head: origin });
    await placeFiles(site, workspace, layout);
    stale = isStale(site, workspace);
  }
  const setup = plan(site, workspace);
  if (stale) {
    const installed = readInstall(workspace);
    writeInstall(workspace, undefined);
    if (installed) await placeFiles(site, workspace, layout);
    return runSetup(site, workspace, layout, setup, setup.install);
  }
  return readInstall(workspace)?.generates ? runSetup(site, workspace, layout, setup, setup.regenerate) : undefined;
}

function plan({ repository, config }: Site, workspace: Workspace): Setup {
  return planSetup(workspace.root, repository.folder, config.run.setup);
}

function isStale(site: Site, workspace: Workspace): boolean {
  const installed = readInstall(workspace);
  if (plan(site, workspace).key !== (installed?.key ?? "")) return true;
  return installed !== undefined && fingerprint(workspace, installed.dependencies) !== installed.fingerprint;
}

async function runSetup(
  site: Site,
  workspace: Workspace,
  layout: Layout,
  setup: Setup,
  commands: readonly string[],
): Promise<string | undefined> {
  if (commands.length === 0) return undefined;
  for (const command of commands) {
    const credentials = layout.files === site.start.origin;
    const { failure } = await runShell(site, workspace, { name: "setup", command, network: "host", credentials });
    if (failure) return `Setup \`${command}\` ${failure}`;
  }
  const untracked = async (...flags: string[]): Promise<string[]> =>
    entries(await git(workspace, ["ls-files", "--others", "-z", ...flags])).map((file) => file.replace(/\/$/, ""));
  const made = await untracked("--directory");
  const dependencies = [...made.filter(isDependency), ...setup.compilerCaches];
  const others = [
    ...dependencies,
    ...site.config.run.copy.map((file) => path.normalize(file)),
    findHooks(site.repository).home ?? ".husky",
  ];
  const excluded = others.map((file) => `--exclude=${ignorePattern(file)}`);
  writeInstall(workspace, {
    key: setup.key,
    dependencies,
    fingerprint: fingerprint(workspace, dependencies),
    generates: (await untracked("--directory", ...excluded)).length > 0,
    unignored: await untracked("--exclude-standard", ...excluded),
  });
  // Install scripts edit tracked files and hooks, and neither is the change's doing.
  await placeFiles(site, workspace, layout, "ignored");
  return undefined;
}
