import { posix } from "node:path";
import { anyOf, pattern, quotedOf } from "./phrases.ts";
import type { Surroundings } from "./types.ts";

export interface PathWord {
  path: string;
  /** False for what could as well be English or a name in the code: `input/output`, `user.name`. */
  sure: boolean;
}

const EXTENSION = pattern`\.${anyOf(`
  [cm]?[jt]sx? json[cl5]? mdx? rst txt adoc toml ya?ml xml html? s?css less svg png jpe?g gif ico pdf csv tsv sql
  sh bash zsh py[ix]? ipynb rb rs go mod sum java kts? scala swift [ch] cc [ch]pp cs csproj php pl lua exs? dart zig
  vue svelte lock cfg conf ini env properties gradle proto graphql tf mk nix snap log out patch diff zip gz wasm
`)}$`;
const WELL_KNOWN =
  /^(?:(?:Make|Docker|Just|just|Gem|Rake|Proc)file|README|LICENSE|CHANGELOG|CODEOWNERS|\.[a-z][\w.-]+)$/;
const SYSTEM_FOLDER = /^\/(?:tmp|var|etc|usr|opt|home|root|mnt|srv|Users|private)(?:\/|$)/;
const NO_PATH =
  /^(?:-|[A-Z]{1,3}\/[A-Z]{1,3}$|and\/or$|(?:Node|Next|Nuxt|Vue|React|Express)\.js$)|:\/\/|\(\)|[<>|;=`"\0]/;

/** The path or glob that a word or a quotation may be. */
export function pathOf(written: string, around: Surroundings): PathWord | undefined {
  const quoted = quotedOf(written);
  const path = fromRoot(quoted ?? /^\[[^\]]+\]\(([^()#]+)\)$/.exec(written)?.[1] ?? written, around.root);
  if (!leaves(path) && around.isPath(path)) return { path, sure: true };
  if (NO_PATH.test(path) || (quoted ? /^[^/]* /.test(path) && !EXTENSION.test(path) : /[ '’:!]|^\(|\?$/.test(path))) {
    return undefined;
  }
  const [top = ""] = path.replace(/^\//, "").split("/", 1);
  const shaped = /\*|\/$|^(?:\.\.?|~|\$\{?CSA_\w+\}?)(?:\/|$)/.test(path) || /\.\{[\w,]+\}$/.test(path);
  if (shaped || EXTENSION.test(path) || WELL_KNOWN.test(path) || SYSTEM_FOLDER.test(path)) return { path, sure: true };
  if (path.includes("/")) return { path, sure: around.isPath(top) || /\.\w+$/.test(path) || /^(?:src|lib)$/.test(top) };
  return quoted || /^[\w-]{2,}\.[a-z]\w*$/.test(path) ? { path, sure: false } : undefined;
}

/** A path inside the caller's checkout means the same place in a workspace. */
export function fromRoot(path: string, root: string): string {
  const prefix = [root.replace(/\/$/, ""), "$CSA_PROJECT_ROOT", "${CSA_PROJECT_ROOT}"].find(
    (start) => path === start || path.startsWith(`${start}/`),
  );
  return prefix === undefined ? path : `.${path.slice(prefix.length)}`;
}

export function leaves(path: string): boolean {
  return /^(?:\/|~(?:\/|$)|\.\.(?:\/|$)|\$\{?HOME\b|[A-Za-z]:\\)/.test(posix.normalize(path));
}

/** `./*.md` keeps its dot, without which it would match at any depth. */
export function tidyPath(path: string): string {
  const tidy = posix.normalize(path);
  return path.startsWith("./") && /^[^/]*\/?$/.test(tidy) && /[*?]/.test(tidy)
    ? `./${tidy}`
    : tidy.replace(/^\.\/$/, ".");
}
