import fs from "node:fs";
import path from "node:path";
import { type Listed, listSessions } from "../session/listing.ts";
import type { UserError } from "../system/errors.ts";
import { realPath } from "../system/files.ts";
import { agentChannel } from "./ask.ts";

/**
 * The sessions of the repository that holds this folder, oldest first. With no folder, or outside a repository, those
 * of every repository. An agent sees only its own children.
 */
export function sessionsIn(folder: string | undefined, unreadable?: (error: UserError) => void): Listed[] {
  const root = folder === undefined ? undefined : enclosingRepository(folder);
  const own = agentChannel() && process.env.CSA_SESSION_ID;
  return listSessions(unreadable).filter((session) =>
    own ? session.parent === own : root === undefined || session.root === root,
  );
}

export function enclosingRepository(folder: string): string | undefined {
  const real = realPath(folder);
  if (fs.existsSync(path.join(real, ".git"))) return real;
  return real === "/" ? undefined : enclosingRepository(path.dirname(real));
}
