import type { Scope } from "../contracts/packet/types.ts";
import { foldersOf, matcher } from "../contracts/paths.ts";
import type { Task } from "../contracts/task.ts";

/** The files that the task may not change. A manager's paths bind only `ownFiles`, those that it changed itself. */
export function strayFiles(task: Task, files: string[], ownFiles = files): string[] {
  if (task.readOnly) return files;
  const trespasses = task.role?.ownScope ? outOfScope(ownFiles, [task.role.ownScope]) : [];
  return [...new Set([...outOfScope(files, [task.scope, ...task.inheritedScopes]), ...trespasses])];
}

/** The paths that some scope does not allow: a child is bound by its parent's as well as its own. */
export function outOfScope(paths: readonly string[], scopes: readonly Scope[]): string[] {
  const limits = scopes.map(permits);
  return paths.filter((path) => !limits.every((permitted) => permitted(path)));
}

function permits({ allow, forbid }: Scope): (path: string) => boolean {
  const allowed = matcher(allow.length > 0 ? allow : ["."]);
  // A submodule or a link that stands where a forbidden folder was has the folder's name and no slash.
  const forbidden = matcher(forbid.map((pattern) => pattern.replace(/(?<=[^./])\/$|(?<=^[^*?]+)\/\*\*$/, "")));
  return (path) => allowed(path) && ![path, ...foldersOf(path)].some(forbidden);
}
