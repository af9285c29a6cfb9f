import path from "node:path";
import { MAX_SCRIPT_BYTES } from "../contracts/limits.ts";
import { digest } from "../system/digest.ts";
import { untrustedText } from "../system/files.ts";
import { shellWord } from "../system/text.ts";
import { packageCaches } from "./caches.ts";
import { ECOSYSTEMS, type Script } from "./ecosystems.ts";
import { findProjects, type Project } from "./find-projects.ts";
import { isBelow } from "./folder.ts";
import type { Workspace } from "./pool.ts";
import type { Site } from "./site.ts";
import { mayTrack, trackedFiles } from "./tracked.ts";

export interface Setup {
  projects: Project[];
  /** The workspace's tracked files. Not listed where there is nothing to install. */
  files: Map<string, string>;
  install: string[];
  /** The projects' own install scripts, with their folders relative to the root. None for a configured setup. */
  scripts: (Script & { project: Project })[];
  /** Changes when the install has to be done again. Empty if there is none. */
  key: string;
}

/** What a configured setup may install from, though the runner knows nothing of its tools. */
const OTHER_INPUTS =
  /[.-]lock(\.\w+|file|b)?$|(^|\/)(Gemfile|Pipfile|Podfile|composer\.json|mix\.exs|pom\.xml|(GNU)?[Mm]akefile|[Jj]ustfile|(requirements|constraints)[^/]*)$|\.(gemspec|csproj|gradle(\.kts)?|resolved)$/;

/** A command that starts a Node package manager's install, and nothing else. */
const PLAIN_INSTALL = /^(cd [\w./-]+ && )?(npm ci|(npm|pnpm|yarn|bun) i(nstall)?|yarn)( --[\w=-]+)*$/;
const INSTALL_SCRIPT = /"((pre|post)?(install|prepare)|prepublish)"\s*:/;

/** How to prepare the workspace's files: as configured, or as their lockfiles say. */
export async function planSetup({ repository, config }: Site, workspace: Workspace): Promise<Setup> {
  const manifests = ECOSYSTEMS.map(({ manifest }) => manifest);
  const projects = mayTrack(workspace, manifests) ? findProjects(workspace.root, repository.folder) : [];
  const configured = config.run.setup;
  const install = configured ?? projects.map(installCommand);
  if (install.length === 0) return { projects, files: new Map(), install, scripts: [], key: "" };

  const files = await trackedFiles(workspace);
  const scripts = configured ? [] : projects.flatMap((project) => scriptsOf(project, files));
  // These can alter the dependencies, and what a rejected change's version did must not stay.
  const started = configured
    ? namedBy(configured, workspace.root, files)
    : scripts.flatMap(({ folder, starts }) => starts.map((file) => path.join(folder, file)));
  const named = new Set(started.map((file) => path.normalize(file)));
  const steers = (file: string): boolean =>
    named.has(file) ||
    (configured
      ? OTHER_INPUTS.test(file) || ECOSYSTEMS.some(({ inputs }) => inputs.test(file))
      : projects.some(({ folder, ecosystem }) => ecosystem.inputs.test(file) && isBelow(folder.path, file)));
  const inputs = [...files].filter(([file, entry]) => steers(file) || entry.startsWith("160000"));
  // Some dependencies stay in the caches, and native addons are built for one release of Node.
  const machine = [packageCaches(workspace.pool, repository.root).folders, process.versions.modules];
  return { projects, files, install, scripts, key: digest([install, inputs, machine]) };
}

export function filesKey({ files }: Setup): string {
  return digest([...files]);
}

/** The commands that make again what the install made from the source. `generated` is what it left beside the dependencies. */
export function regeneration({ config }: Site, { projects, scripts }: Setup, generated: readonly string[]): string[] {
  if (config.run.setup) return generated.length > 0 ? config.run.setup : [];
  return projects.flatMap((project) => {
    if (project.ecosystem.rebuildsByInstalling)
      return generated.some((file) => isBelow(project.folder.path, file)) ? [installCommand(project)] : [];
    // Whatever they left, since they may also write among the dependencies.
    return scripts
      .filter((script) => script.project === project)
      .map(({ folder, command }) => inFolder(folder, command));
  });
}

/** Whether a configured setup may write among the dependencies what it makes from any of the files. */
export function mayGenerate({ config }: Site, { root }: Workspace, { files }: Setup, dependencies: string[]): boolean {
  if (!config.run.setup || dependencies.length === 0) return false;
  if (!config.run.setup.every((command) => PLAIN_INSTALL.test(command.trim()))) return true;
  return [...foldersWith(files, "package.json"), ...dependencies.map((folder) => path.dirname(folder))].some((folder) =>
    INSTALL_SCRIPT.test(untrustedText(path.join(root, folder, "package.json"), MAX_SCRIPT_BYTES) ?? ""),
  );
}

/** The words of these commands, and of the scripts and recipes that they run. */
function namedBy(commands: readonly string[], root: string, files: Setup["files"]): string[] {
  const wordsOf = (text: string): string[] => text.split(/[\s"';=<>|&()]+/).map((word) => path.normalize(word));
  const words = commands.flatMap(wordsOf);
  const recipes = [...(words.includes("make") ? ["Makefile"] : []), ...(words.includes("just") ? ["justfile"] : [])];
  const scripts = [...words, ...recipes].filter((file) => files.has(file));
  const texts = scripts.flatMap((file) => untrustedText(path.join(root, file), MAX_SCRIPT_BYTES) ?? []);
  return [...words, ...texts.flatMap(wordsOf)];
}

export function installCommand({ folder, installer }: Project): string {
  return inFolder(folder.path, installer.command);
}

export function foldersWith(files: Setup["files"], name: string, below = "."): string[] {
  return [...files.keys()]
    .filter((file) => path.basename(file) === name && isBelow(below, file))
    .map((file) => path.dirname(file));
}

function scriptsOf(project: Project, files: Setup["files"]): Setup["scripts"] {
  const { folder, ecosystem, installer } = project;
  const inner = foldersWith(files, ecosystem.manifest, folder.path).map((found) => path.relative(folder.path, found));
  const scripts = ecosystem.scripts?.(folder, installer, inner.filter(Boolean)) ?? [];
  return scripts.map((script) => ({ ...script, project, folder: path.join(folder.path, script.folder) }));
}

export function inFolder(folder: string, command: string): string {
  return folder === "." ? command : `cd ${shellWord(`./${folder}`)} && ${command}`;
}
