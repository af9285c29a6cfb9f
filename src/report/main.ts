// The bundle that makes reports.
import path from "node:path";
import { sessionsIn } from "../client/list.ts";
import { readEvents } from "../session/record.ts";
import { mapStrings } from "../system/json.ts";
import { attemptsOf } from "./attempts.ts";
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
  const sessions = sessionsIn(folder).filter(({ standing }) => standing !== "running" && standing !== "queued");
  const scorecard = mapStrings(scorecardOf(sessions.map(({ id }) => attemptsOf(readEvents(id)))), withoutSecrets);
  const projects = [...new Set(sessions.map(({ root }) => root))].map((root) => withoutSecrets(path.basename(root)));
  const period = [sessions[0], sessions.at(-1)].flatMap((session) => session?.createdAt.slice(0, 10) ?? []);
  return { html: scorecardPage(scorecard, { projects, period: [...new Set(period)] }), scorecard };
}
