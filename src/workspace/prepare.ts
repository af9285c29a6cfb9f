import path from "node:path";
import { lstat } from "../system/files.ts";
import { pruneTarget } from "./cargo-target.ts";
import { type Layout, placeFiles } from "./files.ts";
import { isInstalled } from "./find-projects.ts";
import { filesAmong, fingerprint, type Install, readInstall, writeInstall, writtenSince } from "./install-record.ts";
import { unpackaged } from "./node-project.ts";
import type { Workspace } from "./pool.ts";
import { filesKey, mayGenerate, planSetup, regeneration, type Setup } from "./setup-plan.ts";
import { runShell } from "./shell.ts";
import type { Site } from "./site.ts";
import { outdateBuiltWheels, sourcesKey } from "./source-copies.ts";
import { survey } from "./survey.ts";

interface Preparation {
  site: Site;
  workspace: Workspace;
  layout: Layout;
  setup: Setup;
}

/** How setup failed, if it did. */
type Failure = string | undefined;

const ADVICE = "To prepare workspaces in another way, set `setup` under [run] in csa.toml.";

/** Brings a workspace to these files with their dependencies. */
export async function prepare(site: Site, workspace: Workspace, layout: Layout): Promise<Failure> {
  const { origin } = site.start;
  await placeFiles(site, workspace, layout);
  const preparation = { site, workspace, layout, setup: await planSetup(site, workspace) };
  let stale = isStale(preparation);
  if (stale && layout.files !== origin && !site.start.foreign) {
    // Private dependencies need the user's credentials, which only the caller's own files may have.
    await prepare(site, workspace, { files: origin, head: origin });
    await placeFiles(site, workspace, layout);
    stale = isStale(preparation);
  }
  if (stale) return installAfresh(preparation);
  const installed = readInstall(workspace);
  return installed && regenerate(preparation, installed);
}

function isStale({ workspace, setup }: Preparation): boolean {
  const installed = readInstall(workspace);
  if (!installed) return setup.key !== "";
  return (
    installed.key !== setup.key ||
    installed.sourcesKey !== sourcesKey(setup, installed.sources) ||
    installed.fingerprint !== fingerprint(workspace, installed.dependencies)
  );
}

async function installAfresh(preparation: Preparation): Promise<Failure> {
  const { site, workspace, layout, setup } = preparation;
  const earlier = readInstall(workspace);
  writeInstall(workspace, undefined);
  if (earlier) await placeFiles(site, workspace, layout);
  return missingProgram(preparation) ?? runSetup(preparation, setup.install);
}

/** Makes again what setup made from the source, and keeps nothing that it made from a file that is gone. */
async function regenerate(preparation: Preparation, installed: Install): Promise<Failure> {
  const { site, workspace, layout, setup } = preparation;
  for (const target of installed.targets) pruneTarget(workspace.root, target);
  if (mayGenerate(site, workspace, setup, installed.dependencies) && ranOnOtherFiles(installed, setup)) {
    const dependencies = installed.dependencies.filter((folder) => path.basename(folder) !== "node_modules");
    writeInstall(workspace, { ...installed, dependencies, fingerprint: undefined });
    await placeFiles(site, workspace, layout);
    return runSetup(preparation, setup.install);
  }

  const commands = regeneration(site, setup, installed.generated);
  // An agent is not kept waiting for more, since no verdict rests on its workspace.
  const watched = workspace.pool === "check" && setup.scripts.length > 0;
  return watched ? runWatched(preparation, installed, commands) : runSetup(preparation, commands);
}

/** Runs the install scripts, and starts afresh if they no longer write a file that they once put among the dependencies. */
async function runWatched(preparation: Preparation, installed: Install, commands: string[]): Promise<Failure> {
  const { workspace, setup } = preparation;
  const otherFiles = ranOnOtherFiles(installed, setup);
  const earlier =
    installed.scripted ??
    (otherFiles ? await learnScripted(preparation, installed) : outsidePackages(preparation, installed));
  if (!earlier) return installAfresh(preparation);
  const started = Date.now();
  const failure = await runSetup(preparation, commands);
  const now = readInstall(workspace);
  if (failure || !now) return failure;
  const written = new Set(writtenSince(workspace, now.dependencies, started));
  const left = earlier.filter((file) => !written.has(file) && lstat(path.join(workspace.root, file)));
  // Deleting them will not do, since a script may have written over a dependency's own file.
  if (otherFiles && left.length > 0) return installAfresh(preparation);
  writeInstall(workspace, { ...now, scripted: [...written, ...left] });
  return undefined;
}

function ranOnOtherFiles(installed: Install, setup: Setup): boolean {
  return installed.filesKey !== filesKey(setup);
}

/** Only a run on their own, on the files of the install, tells what the scripts wrote from what was installed. */
async function learnScripted(
  { site, workspace, layout }: Preparation,
  { commit }: Install,
): Promise<Install["scripted"]> {
  const failed = !commit || (await prepare(site, workspace, { files: commit, head: commit }).catch(() => "failed"));
  await placeFiles(site, workspace, layout);
  return failed ? undefined : readInstall(workspace)?.scripted;
}

/** The scripts' doing too, though a generator that leaves unchanged output alone does not write it again. */
function outsidePackages({ workspace, setup }: Preparation, { dependencies }: Install): string[] {
  const locks = setup.projects.map(({ folder, installer: { lockfile } }) => (lockfile ? folder.read(lockfile) : ""));
  const strays = dependencies
    .filter((folder) => path.basename(folder) === "node_modules")
    .flatMap((folder) => unpackaged(path.join(workspace.root, folder), locks.includes("") ? "" : locks.join()))
    .map((file) => path.relative(workspace.root, file));
  return Array.from(filesAmong(workspace, strays), (file) => path.relative(workspace.root, file));
}

function missingProgram({ site, setup }: Preparation): Failure {
  const project = site.config.run.setup ? undefined : setup.projects.find((project) => !isInstalled(project));
  if (!project) return undefined;
  const { program, lockfile = project.ecosystem.manifest } = project.installer;
  return `${path.join(project.folder.path, lockfile)} needs ${program}, which is not installed or not on PATH. ${ADVICE}`;
}

async function runSetup(
  { site, workspace, layout, setup }: Preparation,
  commands: readonly string[],
): Promise<Failure> {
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
  const install = { ...(await survey(site, workspace, setup)), commit: layout.files };
  writeInstall(workspace, install);
  // Install scripts edit tracked files and hooks, and neither is the change's doing.
  await placeFiles(site, workspace, layout, "ignored");
  // Only now, since a dependency may be a hard link to a file that git has just replaced.
  writeInstall(workspace, { ...install, fingerprint: fingerprint(workspace, install.dependencies) });
  return undefined;
}
