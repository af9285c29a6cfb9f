import type { Work } from "../contracts/evidence.ts";
import { changedLines, changedPaths } from "../workspace/objects.ts";
import type { Site } from "../workspace/site.ts";

/** Mending the caller's work in progress rightly rewrites a line or two of it. */
const MOST_REWRITTEN_LINES = 2;

/** Each costs two processes, and a change of more files is seldom small. */
const MOST_COMPARED_FILES = 20;

/** The files in which the change deletes work that the caller has not committed. */
export async function deletedUncommitted({ repository, start }: Site, work: Work): Promise<string[]> {
  const uncommitted = new Set(await changedPaths(repository, start.head, start.origin));
  const touched = work.change.files.filter((file) => uncommitted.has(file));
  if (touched.length === 0) return [];
  const deleted = new Set(await changedPaths(repository, start.base, work.commit, "D"));
  for (const file of touched.filter((kept) => !deleted.has(kept)).slice(0, MOST_COMPARED_FILES)) {
    const [callers, agents] = await Promise.all([
      changedLines(repository, start.head, start.origin, `:(literal)${file}`),
      changedLines(repository, start.base, work.commit, `:(literal)${file}`),
    ]);
    const [written, moved] = [new Set(callers.added), new Set(agents.added.map((line) => line.trim()))];
    const lost = agents.removed.filter((line) => line.trim() && written.has(line) && !moved.has(line.trim()));
    if (lost.length > MOST_REWRITTEN_LINES) deleted.add(file);
  }
  return touched.filter((file) => deleted.has(file));
}
