// A role's own files in the caller's checkout. A workspace's copy of them is never read, as an agent can change it.

import fs from "node:fs";
import path from "node:path";
import { UserError } from "../system/errors.ts";
import { ifThere, isWithin, list, realPath } from "../system/files.ts";
import { once } from "../system/once.ts";
import { statePath } from "../system/state.ts";
import { hiddenPaths } from "../workspace/confine.ts";
import type { Repository } from "../workspace/repository.ts";
import { folded, type Role } from "./registry.ts";

export interface Resource {
  /** Absolute, with its links unresolved. */
  file: string;
  /** Its path in the role's folder. */
  name: string;
  bytes: number;
}

export interface Resources {
  charter?: Resource;
  handover?: Resource;
  /** Skills and knowledge. */
  others: Resource[];
}

const MAX_FILES = 2000;
const MAX_BYTES = 50 * 1024 * 1024;
const MAX_CHARTER_BYTES = 64 * 1024;

const PASSED_OVER = /^(\.git|\.env(rc|\..+)?|\.DS_Store|node_modules|__pycache__)$/;

/** Refuses more than an agent can be given. */
export function findResources(repository: Repository, role: Role): Resources {
  const collect = collector(repository, role);
  const named = (folder: string, name: string): Resource[] => {
    const entry = list(path.join(repository.root, folder)).find((each) => folded(each) === folded(name));
    return entry ? collect(path.join(repository.root, folder, entry)) : [];
  };
  const own = named("roles", role.name);
  const inside = (name: string): Resource | undefined => own.find((each) => folded(each.name) === name);
  const page = `${role.name}.md`;
  const charter = inside("charter.md") ?? named("roles", page)[0] ?? named("handover/roles", page)[0];
  const handover = named("handover", page)[0] ?? inside("handover.md");
  if (charter && charter.bytes > MAX_CHARTER_BYTES) {
    throw new UserError(
      `${charter.file} is larger than 64 KiB, and every prompt of the role holds it.`,
      `Move the details to other files in roles/${role.name}/.`,
    );
  }
  return { charter, handover, others: own.filter((each) => each !== charter && each !== handover) };
}

/** Lists the files at or below a path. Links are followed, since roles share skills by them. */
function collector(repository: Repository, role: Role): (top: string) => Resource[] {
  const hidden = once(() => [...hiddenPaths(repository), realPath(statePath()), "/proc", "/sys", "/dev"]);
  const total = { entries: 0, bytes: 0 };
  const visit = (top: string, file: string, above: string[]): Resource[] => {
    const [stats, real] = [ifThere(() => fs.statSync(file)), realPath(file)];
    if (!stats || above.includes(real)) return [];
    if (real !== file && hidden().some((secret) => isWithin(secret, real)))
      throw new UserError(`${file} leads to ${real}, which agents may not read.`, "Remove the link.");
    total.bytes += stats.isFile() ? stats.size : 0;
    if (++total.entries > MAX_FILES || total.bytes > MAX_BYTES) {
      throw new UserError(
        `roles/${role.name}/ has more than ${MAX_FILES} files and folders, or more than 50 MiB.`,
        "Keep the bulk elsewhere, and say where in the charter.",
      );
    }
    if (stats.isFile()) return [{ file, name: path.relative(top, file) || path.basename(file), bytes: stats.size }];
    const entries = list(file).filter((name) => !PASSED_OVER.test(name));
    return entries.sort().flatMap((name) => visit(top, path.join(file, name), [...above, real]));
  };
  return (top) => visit(top, top, []);
}
