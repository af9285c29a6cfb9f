import path from "node:path";
import { UserError } from "../system/errors.ts";
import { lstat, realPath } from "../system/files.ts";

/** The folder's absolute path. `option` is how the caller named it. */
export function requireFolder(given: string, option: string): string {
  const folder = path.resolve(given);
  if (lstat(realPath(folder))?.isDirectory()) return folder;
  throw new UserError(`There is no folder ${folder}.`, `Check the path given to ${option}.`);
}
