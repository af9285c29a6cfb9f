import os from "node:os";
import path from "node:path";
import * as z from "zod";
import { matcher } from "../contracts/paths.ts";
import { list, lstat, readText } from "../system/files.ts";
import { findProgram } from "../system/programs.ts";
import type { Ecosystem, Installer, Script } from "./ecosystems.ts";
import type { Folder } from "./folder.ts";

const NPM_FLAGS = "--prefer-offline --no-audit --no-fund";

const INSTALLERS = [
  { lockfile: "pnpm-lock.yaml", program: "pnpm", command: "pnpm install --frozen-lockfile" },
  { lockfile: "yarn.lock", program: "yarn", command: "yarn install --frozen-lockfile" },
  { lockfile: "bun.lock", program: "bun", command: "bun install --frozen-lockfile" },
  { lockfile: "bun.lockb", program: "bun", command: "bun install --frozen-lockfile" },
  { lockfile: "npm-shrinkwrap.json", program: "npm", command: `npm ci ${NPM_FLAGS}` },
  { lockfile: "package-lock.json", program: "npm", command: `npm ci ${NPM_FLAGS}` },
];
const BERRY = { lockfile: "yarn.lock", program: "yarn", command: "yarn install --immutable" };
const UNLOCKED = { program: "npm", command: `npm install --no-package-lock ${NPM_FLAGS}` };

/** What any install starts in the root. Such a script can alter the dependencies, and with them the checks. */
export const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall", "prepare"].map((name) => `npm run ${name}`);

/** The workspace is given the caller's hooks, so these have nothing to add. */
const INSTALLS_HOOKS = /^(npx )?(husky( install)?|lefthook install|simple-git-hooks)( \|\| true)?$/;

const STARTED = /(?:\b(?:node|bun|tsx|ts-node|sh|bash|python3?)\s+(?:-\S+\s+)*|(?:^|[;&|])\s*(?=\.\/))([\w./@-]+)/g;

export const NODE: Ecosystem = {
  manifest: "package.json",
  inputs:
    /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|bunfig\.toml|\.(npmrc|yarnrc|yarnrc\.yml|pnpmfile\.[cm]js))$|\.(patch|prisma)$/,
  installer,
  covers,
  scripts,
};

const table = z.record(z.string(), z.unknown()).catch({});
const globs = z.array(z.string());
const manifestSchema = z.object({
  name: z.string().catch(""),
  packageManager: z.string().catch(""),
  workspaces: z.union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)]).catch([]),
  scripts: table,
  dependencies: table,
  devDependencies: table,
  "lint-staged": table,
});

/** One that is broken reads as empty, and the package manager says what is wrong with it. */
export function readManifest(project: Folder, member = "."): z.infer<typeof manifestSchema> {
  try {
    return manifestSchema.parse(JSON.parse(project.read(path.join(member, "package.json")).trim()));
  } catch {
    return manifestSchema.parse({});
  }
}

/** What package managers keep in `node_modules` beside the packages. Prisma's client goes with its schema, an input. */
const MANAGERS_OWN = /^\.(bin|bun|store|prisma|package-(lock|map)\.json|modules\.yaml|pnpm.*|yarn-.*)$/;

/** What lies in this `node_modules` and is no package of the lockfile, whose text is empty if there is none. */
export function unpackaged(modules: string, locked: string): string[] {
  const names = list(modules)
    .filter((name) => !MANAGERS_OWN.test(name))
    .flatMap((name) =>
      name.startsWith("@") ? list(path.join(modules, name)).map((inner) => `${name}/${inner}`) : name,
    );
  const isPackage = (name: string): boolean =>
    lstat(path.join(modules, name))?.isSymbolicLink() ||
    (lstat(path.join(modules, name, "package.json")) !== undefined && (!locked || locked.includes(name)));
  return names.filter((name) => !isPackage(name)).map((name) => path.join(modules, name));
}

function installer(folder: Folder): Installer | undefined {
  const { packageManager, workspaces, dependencies, devDependencies } = readManifest(folder);
  const present = INSTALLERS.filter(({ lockfile }) => folder.has(lockfile));
  // A project that changed its package manager may still have the old one's lockfile.
  const chosen =
    present.find(({ program }) => packageManager.startsWith(`${program}@`)) ??
    present.find(({ program }) => findProgram(program)) ??
    present[0];
  if (chosen) return chosen.program === "yarn" && /^__metadata:/m.test(folder.read("yarn.lock")) ? BERRY : chosen;
  return Object.keys({ ...dependencies, ...devDependencies }).length + workspaces.length > 0 ? UNLOCKED : undefined;
}

function covers(project: Folder, installer: Installer, member: string): boolean {
  return members(project, installer, [member]).length > 0;
}

function members(project: Folder, { lockfile }: Installer, folders: string[]): string[] {
  const { workspaces } = readManifest(project);
  const manifests = (patterns: string[]): ((file: string) => boolean) =>
    matcher(patterns.map((pattern) => `./${path.join(pattern.replace(/^!/, ""), "package.json")}`));
  const included = manifests(workspaces.filter((pattern) => !pattern.startsWith("!")));
  const excluded = manifests(workspaces.filter((pattern) => pattern.startsWith("!")));
  const locked = lockfile ? project.read(lockfile).replaceAll("\r", "") : "";
  return folders.filter(
    (folder) =>
      (included(`${folder}/package.json`) && !excluded(`${folder}/package.json`)) ||
      (lockfile === "pnpm-lock.yaml" ? locked.includes(`\n  ${folder}:`) : locked.includes(`\n    "${folder}": {`)),
  );
}

/** In the order of an install: a package after those that it depends on, and the root last. */
function scripts(project: Folder, installer: Installer, folders: string[]): Script[] {
  const settings = [project.read(".npmrc"), readText(path.join(os.homedir(), ".npmrc"))];
  if (installer !== BERRY && /^ignore-scripts\s*=\s*true/m.test(settings.join("\n"))) return [];
  const packages = [...members(project, installer, folders), "."].map((folder) => ({
    folder,
    ...readManifest(project, folder),
  }));
  const seen = new Set<string>();
  const visit = ({ folder, scripts, dependencies, devDependencies }: (typeof packages)[number]): Script[] => {
    if (seen.has(folder)) return [];
    seen.add(folder);
    const needed = packages.filter(({ name }) => name in dependencies || name in devDependencies);
    const own = ["install", "postinstall", ...(installer === BERRY ? [] : ["prepare"])]
      .filter((name) => typeof scripts[name] === "string" && !INSTALLS_HOOKS.test(scripts[name]))
      .map((name) => ({ folder, command: `${installer.program} run ${name}`, starts: startedBy(scripts, name) }));
    return [...needed.flatMap(visit), ...own];
  };
  return packages.flatMap(visit);
}

/** Also through the other scripts that it names. */
function startedBy(scripts: Record<string, unknown>, name: string): string[] {
  const reached = new Set([scripts[name]]);
  const files: string[] = [];
  for (const text of reached) {
    if (typeof text !== "string") continue;
    for (const word of text.split(/\s+/)) reached.add(scripts[word]);
    files.push(...Array.from(text.matchAll(STARTED), ([, file = ""]) => file));
  }
  return files;
}
