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
  /^\.(?!env)|^(coverage|junit)\b|[.-]lock\b|\.(log|out|pid|sock|te?mp|bak|orig|rej|map|cache|tsbuildinfo|info|d)$/i;

/** Languages that are compiled to text, and what they are compiled to. */
const SOURCE = /\.([cm]?ts|[jt]sx|coffee|vue|svelte|s[ac]ss|less|md|rst|pyx|proto)$/;
const COMPILED = /\.([cm]?js|d\.[cm]?ts|css|html|c|cpp)$/;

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

/** Those of the files that are named after a tracked one in another language, as `lib/a.js` is after `src/a.ts`. */
export function compiledAmong(files: readonly string[], tracked: Iterable<string>): Set<string> {
  const sources = new Set([...tracked].filter((file) => SOURCE.test(file)).map(stemOf));
  return new Set(files.filter((file) => COMPILED.test(file) && sources.has(stemOf(file))));
}

/** A file's name up to its first dot, by which an import names it. */
export function stemOf(file: string): string {
  return /^\.?[^.]*/.exec(path.basename(file))?.[0] ?? "";
}
