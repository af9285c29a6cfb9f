// Git writes a file again when its content changes, but not when its line endings or its filter do.
import path from "node:path";
import { digest } from "../system/digest.ts";
import { readText, write } from "../system/files.ts";
import { folderAt } from "./folder.ts";
import type { Workspace } from "./pool.ts";
import type { Repository } from "./repository.ts";
import { mayTrack, trackedFiles } from "./tracked.ts";

const CONVERTS = /^(core\.(autocrlf|eol|symlinks|attributesfile)$|filter\.|lfs\.fetch(in|ex)clude$)/;

/** False if the workspace's files were first written under other attributes or settings. */
export async function convertsAsBefore(repository: Repository, workspace: Workspace): Promise<boolean> {
  const nested = mayTrack(workspace, ["/.gitattributes"]) ? await trackedFiles(workspace, ["*/.gitattributes"]) : [];
  const now = digest([
    repository.config.filter(({ key }) => CONVERTS.test(key)),
    readText(path.join(repository.commonDir, "info/attributes")),
    folderAt(workspace.root, ".").read(".gitattributes"),
    [...nested],
  ]);
  const file = path.join(workspace.slot, "conversion");
  const before = readText(file);
  if (before === undefined) write(file, now);
  return (before ?? now) === now;
}
