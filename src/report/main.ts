// The bundle that makes reports.
import path from "node:path";
import { enclosingRepository, sessionsIn } from "../client/list.ts";
import { keptMarks, marksOf } from "../session/marks.ts";
import { readEvents } from "../session/record.ts";
import { mapStrings } from "../system/json.ts";
import { readDossier } from "./dossier.ts";
import { scorecardPage } from "./page/scorecard.tsx";
import { sessionPage } from "./page/session.tsx";
import { type Score, scorecardOf } from "./scorecard.ts";
import { withoutSecrets } from "./scrub.ts";

export async function reportSession(id: string): Promise<{ html: string }> {
  return { html: sessionPage(await readDossier(id)) };
}

/** Of the repository that holds the folder, or of all. */
export function reportScorecard(folder: string | undefined): { html: string; scorecard: Score[] } {
  const own = folder && enclosingRepository(folder);
  const onRecord = sessionsIn(folder)
    .filter(({ standing }) => standing !== "running" && standing !== "queued")
    .map(({ id, root, createdAt }) => ({ root, createdAt, marks: marksOf(readEvents(id)) }));
  const sessions = [...keptMarks().filter(({ root }) => !own || root === own), ...onRecord];
  const scorecard = mapStrings(scorecardOf(sessions.map(({ marks }) => marks)), withoutSecrets);
  const projects = [...new Set(sessions.map(({ root }) => root))].map((root) => withoutSecrets(path.basename(root)));
  const days = sessions.map(({ createdAt }) => createdAt.slice(0, 10)).sort();
  const period = [...days.slice(0, 1), ...days.slice(-1)];
  return { html: scorecardPage(scorecard, { projects, period: [...new Set(period)] }), scorecard };
}
