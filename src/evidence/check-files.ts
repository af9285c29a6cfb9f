import { matcher } from "../contracts/paths.ts";
import { isCheckByName } from "./check-files/names.ts";
import { startedFiles } from "./check-files/started.ts";

interface Checks {
  /** Shell commands or whole scripts, which run in the repository root. */
  commands: readonly string[];
  /** Folders that hold hooks. */
  hookPaths: readonly string[];
  read(path: string): string | undefined;
}

/** The changed paths that are the checks themselves, so that a pass may come from the change to them. */
export function checkFiles(paths: readonly string[], checks: Checks): string[] {
  const isHook = matcher(checks.hookPaths);
  // macOS starts `./Test.sh` from test.sh.
  const started = startedFiles(checks.commands, { changed: paths, read: (path) => checks.read(path) });
  const isStarted = matcher(started.map((pattern) => pattern.toLowerCase()));
  return paths.filter((path) => isCheckByName(path) || isHook(path) || isStarted(path.toLowerCase()));
}
