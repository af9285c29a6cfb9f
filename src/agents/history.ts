// A tool's folder is writable, so that its login can refresh. These rules take the user's other conversations and
// memories out of that again. Each is a mount, so they name whole folders, however many conversations those hold.
import fs from "node:fs";
import path from "node:path";
import { list } from "../system/files.ts";
import type { Rule } from "../system/sandbox/policy.ts";

/** Whatever the folder holds under such a name is read-only. */
export function readOnlyIn(folder: string, names: RegExp): Rule[] {
  return list(folder)
    .filter((name) => names.test(name))
    .map((name) => ({ path: path.join(folder, name), access: "read" }));
}

/** The folder is read-only but for these folders in it. */
export function writableOnly(folder: string, names: string[]): Rule[] {
  const own = names.map((name): Rule => ({ path: created(path.join(folder, name)), access: "write" }));
  return [{ path: created(folder), access: "read" }, ...own];
}

/** Where agents keep what the tool would mix with the user's own. */
export function agentsFolder(toolFolder: string): string {
  return path.join(toolFolder, "csa");
}

/** For folders in which a tool names its files as it goes: an agent sees the agents' own in their place. */
export function replacedIn(toolFolder: string, names: string[]): Rule[] {
  const own = agentsFolder(toolFolder);
  const replaced = names.map(
    (name): Rule => ({
      path: created(path.join(toolFolder, name)),
      access: "write",
      standIn: created(path.join(own, name)),
    }),
  );
  // Or an agent could put a link there, and the next one would write wherever that leads.
  return [{ path: own, access: "read" }, ...replaced];
}

/** Only what exists can be mounted. */
function created(folder: string): string {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}
