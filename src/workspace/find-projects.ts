import fs from "node:fs";
import path from "node:path";
import { canAccess } from "../system/files.ts";
import { findProgram } from "../system/programs.ts";
import { ECOSYSTEMS, type Ecosystem, type Installer } from "./ecosystems.ts";
import { type Folder, folderAt, isBelow } from "./folder.ts";

export interface Project {
  folder: Folder;
  ecosystem: Ecosystem;
  installer: Installer;
}

/** Folders whose projects are samples or other people's, and need not even install. */
const ASIDE =
  /^[._]|^(node_modules|vendor|venv|target|dist|build|third[_-]?party|external|deps|testdata|fuzz|(.*[_-])?(test|spec|fixture|example|sample|demo|template|playground|bench|benchmark)s?)$/i;

/** The projects to install, outermost first: from the root down to the caller's folder, and two levels below the root. */
export function findProjects(root: string, callerFolder: string): Project[] {
  const parts = callerFolder.split("/").filter(Boolean);
  const entered = [".", ...parts.map((_, index) => parts.slice(0, index + 1).join("/"))];
  const first = subfolders(root, ".");
  const second = first.flatMap((folder) => subfolders(root, folder));

  const projects: Project[] = [];
  for (const name of [...new Set([...entered, ...first, ...second])].sort(outermostFirst)) {
    const folder = folderAt(root, name);
    for (const ecosystem of ECOSYSTEMS.filter(({ manifest }) => folder.has(manifest))) {
      const installer = ecosystem.installer(folder);
      if (!installer) continue;
      const project = { folder, ecosystem, installer };
      // The user evidently does not build a side project whose package manager is not installed.
      const wanted = entered.includes(name) || ((installer.lockfile || first.includes(name)) && isInstalled(project));
      if (wanted && !projects.some((outer) => isPartOf(outer, project))) projects.push(project);
    }
  }
  return projects;
}

export function isInstalled({ installer }: Project): boolean {
  return findProgram(installer.program) !== undefined;
}

function isPartOf({ folder, ecosystem, installer }: Project, inner: Project): boolean {
  if (ecosystem !== inner.ecosystem || !isBelow(folder.path, inner.folder.path)) return false;
  const member = path.relative(folder.path, inner.folder.path);
  return !inner.installer.lockfile || ecosystem.covers?.(folder, installer, member) === true;
}

/** Submodules are other people's too. */
function subfolders(root: string, folder: string): string[] {
  return fs
    .readdirSync(path.join(root, folder), { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !ASIDE.test(entry.name))
    .map(({ name }) => path.join(folder, name))
    .filter((inner) => canAccess(path.join(root, inner), fs.constants.R_OK | fs.constants.X_OK))
    .filter((inner) => !folderAt(root, inner).has(".git"));
}

function outermostFirst(one: string, other: string): number {
  return Number(other === ".") - Number(one === ".") || (one < other ? -1 : 1);
}
