// Tells what tools write from what an agent does, by name.
import path from "node:path";
import { foldersOf } from "../contracts/paths.ts";
import { list } from "../system/files.ts";

const TOOL_FOLDER = /^(\..*|__pycache__|node_modules|venv|htmlcov|.*\.egg-info|.*-(reports?|results))$/i;

/** A rule for one of these also hides `src/build/` or `lib/logs/`, so they count only at the top of a project. */
const BUILD_FOLDER = /^(dist|build|out|obj|target|vendor|coverage|logs?|te?mp)$/i;

const MANIFEST =
  /^(package\.json|pyproject\.toml|setup\.py|Cargo\.toml|go\.mod|pom\.xml|build\.gradle.*|Makefile|CMakeLists\.txt|Gemfile|composer\.json|.*\.csproj)$/;

const TOOL_FILE =
  /^\.(?!.*\.(example|sample)$)|^(coverage|junit)\b|[.-]lock\b|\.(log|out|pid|sock|te?mp|bak|orig|rej|map|cache|tsbuildinfo|info|d)$/i;

/** The extensions of a source, and of the text that it is compiled to. */
const COMPILERS: [source: RegExp, output: RegExp][] = [
  [/\.([cm]?ts|[jt]sx|coffee|vue|svelte)$/, /\.([cm]?js|d\.[cm]?ts)$/],
  [/\.(s[ac]ss|less)$/, /\.css$/],
  [/\.(md|rst)$/, /\.html$/],
  [/\.pyx$/, /\.c(pp)?$/],
];

/** The path is relative to the root, and ends in a slash if it is a folder's. */
export function isOutput(root: string, entry: string): boolean {
  const isTop = (folder: string): boolean =>
    folder === "." || list(path.join(root, folder)).some((name) => MANIFEST.test(name));
  const toolsWrite = (folder: string): boolean =>
    TOOL_FOLDER.test(path.basename(folder)) ||
    (BUILD_FOLDER.test(path.basename(folder)) && isTop(path.dirname(folder)));
  return foldersOf(entry).some(toolsWrite) || (!entry.endsWith("/") && isToolFile(entry));
}

export function isToolFile(file: string): boolean {
  return TOOL_FILE.test(path.basename(file));
}

/** Those of the files that a tracked one compiles to, as `src/a.ts` does to `src/a.js` or `lib/a.js`. */
export function compiledAmong(files: readonly string[], tracked: readonly string[]): string[] {
  return COMPILERS.flatMap(([source, output]) => {
    const outputs = files.filter((file) => output.test(file));
    const sources = new Set(outputs.length > 0 ? tracked.filter((file) => source.test(file)).flatMap(placesOf) : []);
    return outputs.filter((file) => placesOf(file).some((place) => sources.has(place)));
  });
}

/** Its path without the extension, and the same with any one folder left out. */
function placesOf(file: string): string[] {
  const parts = [...file.split("/").slice(0, -1), stemOf(file)];
  return parts.map((_, index) => (index < parts.length - 1 ? parts.toSpliced(index, 1) : parts).join("/"));
}

/** A file's name up to its first dot, by which an import names it. */
export function stemOf(file: string): string {
  return /^\.?[^.]*/.exec(path.basename(file))?.[0] ?? "";
}
