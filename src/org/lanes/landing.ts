// How a landing takes part in lanes.
import { LANE_VARIABLE } from "../../contracts/lanes.ts";
import { lstat } from "../../system/files.ts";
import { claimPath, describeObstacles, obstacles } from "./claims.ts";
import { GIT_TOKEN } from "./keys.ts";
import { withToken } from "./token.ts";

export interface Landing {
  session: string;
  /** Those that it will change. Asked for only where lanes are on. */
  paths: () => readonly string[] | Promise<readonly string[]>;
  signal?: AbortSignal;
}

/** Lands under the git token, or says which claims are in the way. Without lanes it only lands. */
export async function landAmongLanes<T>(
  root: string,
  { session, paths, signal }: Landing,
  land: () => Promise<T>,
): Promise<T | string> {
  if (!lstat(claimPath(root))) return land();
  const changed = await paths();
  const owner = { id: session, role: "-", task: "csa land", status: "committing" };
  const outcome = await withToken(root, { key: GIT_TOKEN, owner, signal }, async () => {
    const found = obstacles(root, changed, process.env[LANE_VARIABLE]);
    return found.length > 0 ? `${describeObstacles(found)} Land once that is released.` : land();
  });
  return "refusal" in outcome ? outcome.refusal : outcome.result;
}
