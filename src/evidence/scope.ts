import type { Scope } from "../contracts/packet/types.ts";
import { foldersOf, matcher } from "../contracts/paths.ts";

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
