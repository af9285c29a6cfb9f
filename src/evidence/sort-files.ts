import path from "node:path";
import type { Evidence, Work } from "../contracts/evidence.ts";
import { MAX_SCRIPT_BYTES } from "../contracts/limits.ts";
import type { Task } from "../contracts/task.ts";
import { realPath, untrustedText } from "../system/files.ts";
import { findHooks, hookPaths, hookScripts } from "../workspace/hooks.ts";
import { INSTALL_SCRIPTS } from "../workspace/node-project.ts";
import type { Site } from "../workspace/site.ts";
import { type Check, redirect } from "./check.ts";
import { checkFiles } from "./check-files.ts";
import { leadsOut, pickByAnyName, readLinks } from "./links.ts";
import { isInstructionFile, sensitivePaths } from "./sensitive.ts";

export type SortedFiles = Pick<Evidence, "sensitive" | "instructionFiles" | "checkFiles" | "outwardLinks">;

/** The changed files that call for a reviewer, by why. */
export async function sortFiles(
  site: Site,
  { config }: Task,
  { commit, change: { files } }: Work,
  checks: Check[],
): Promise<SortedFiles> {
  const links = files.length > 0 ? await readLinks(site.repository, commit) : new Map();
  return {
    sensitive: pickByAnyName(files, links, (paths) => sensitivePaths(paths, config.review.sensitive)),
    instructionFiles: pickByAnyName(files, links, (paths) => paths.filter(isInstructionFile)),
    checkFiles: pickByAnyName(files, links, (paths) => checkFilesAmong(site, paths, checks)),
    outwardLinks: files.filter((file) => leadsOut(links.get(file))),
  };
}

function checkFilesAmong({ repository, config }: Site, paths: string[], checks: Check[]): string[] {
  const hooks = findHooks(repository);
  const commands = checks.flatMap((check) => (check.kind === "command" ? [check.command] : []));
  const read = (file: string): string | undefined =>
    untrustedText(realPath(path.join(repository.root, file)), MAX_SCRIPT_BYTES);
  const scripts = [...commands, ...(config.run.setup ?? INSTALL_SCRIPTS), ...hookScripts(repository, hooks)];
  return checkFiles(paths, {
    commands: scripts.map((script) => redirect(script, repository.root, "${CSA_PROJECT_ROOT}")),
    hookPaths: hookPaths(repository, hooks),
    read,
  });
}
