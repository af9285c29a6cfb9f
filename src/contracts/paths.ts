import picomatch from "picomatch";
import { once } from "../system/once.ts";

/** Without `s`, a line break in a file's name would slip past `**`. */
const OPTIONS = { dot: true, nonegate: true, windows: false, flags: "s" };

export const SOURCE_FILE =
  /\.([cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kt|cs|php|swift|[ch](pp)?|cc|(ba)?sh|sql|json|ya?ml|toml|html|s?css)$/i;

/** Whether a path, relative to the repository root, is one that any of the paths and globs cover. */
export function matcher(patterns: readonly string[]): (path: string) => boolean {
  const written = patterns.filter((pattern) => /[^/]/.test(pattern)).map((pattern) => pattern.normalize());
  const names = new Set(written.map(trimmed));
  if (names.has("") || names.has(".")) return () => true;
  const globs = written.filter((pattern) => /[*?[{(]/.test(pattern)).map(lazily);
  return (given) => {
    const path = given.normalize();
    const folders = foldersOf(path);
    return (
      names.has(path) || folders.some((folder) => names.has(folder)) || globs.some((covers) => covers(path, folders))
    );
  };
}

/** `a/b/c` is in `a` and `a/b`. */
export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

function trimmed(pattern: string): string {
  return pattern.replace(/^(?:\.\/+)+/, "").replace(/(?<!\/)\/+$/, "");
}

/** Most globs are ruled out by a word that the path lacks, and so are never compiled. */
function lazily(pattern: string): ReturnType<typeof compile> {
  const certain = /[\\(]|\{[^}]*\{/.test(pattern) ? "" : pattern.replace(/\{.*?\}|\[.*\]/g, "*");
  const words = certain.match(/\w+/g) ?? [];
  const compiled = once(() => compile(pattern));
  return (path, folders) => words.every((word) => path.includes(word)) && compiled()(path, folders);
}

function compile(pattern: string): (path: string, folders: string[]) => boolean {
  const name = trimmed(pattern);
  const anyDepth = !pattern.startsWith("./") && !name.includes("/") && /[*?]/.test(name);
  // picomatch reads `**.ts` as `*.ts`, and lets `a/*/**` match the file `a/b`.
  const deep = (anyDepth ? `**/${name}` : name).replace(/(?<=^|\/)\*\*(?=\.)/g, "**/*").replace(/\/\*\*$/, "/**/*");
  // It also passes groups and bars through to its regular expression.
  const glob = /[@?!+*]\(/.test(deep) ? deep : deep.replace(/(?<!\\)[()|"]/g, "\\$&");
  const spellings = new Set([glob, glob.replace(/(?<!\\)[[\]]/g, "\\$&"), deep.replace(/[^\w*/. -]/g, escaped)]);
  const expressions = [...spellings].flatMap(expression);
  const matches = (path: string): boolean => expressions.some((candidate) => candidate.test(path));

  // `src/*` names the files in src, while `packages/*/src` and `packages/*/` name folders.
  if (pattern.endsWith("/")) return (_path, folders) => folders.some(matches);
  const namesFolder = !/[*?]/.test(name.slice(name.lastIndexOf("/") + 1));
  return (path, folders) => matches(path) || (namesFolder && folders.some(matches));
}

function escaped(character: string): string {
  return /[()[\]{}?!+@|"\\]/.test(character) ? `\\${character}` : character;
}

/** What picomatch cannot compile is no glob, and still matches as a name. */
function expression(glob: string): RegExp[] {
  // It never returns from a glob that ends in a run of backslashes.
  if (/\\{3}/.test(glob)) return [];
  try {
    return [picomatch.makeRe(glob, OPTIONS)];
  } catch {
    return [];
  }
}
