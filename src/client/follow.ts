// What the MCP server and the library share. Both outlive many sessions, and tell of progress as data.
import type { Answer, Request } from "../contracts/request.ts";
import type { SessionJson } from "../contracts/session-json.ts";
import { type Progress, progressOf } from "../session/progress.ts";
import { followSessions, resolveId } from "../session/record.ts";
import type { Session } from "../session/session.ts";
import { viewSession } from "../session/view.ts";
import { ask } from "./ask.ts";
import { recoverAbandoned, type Waiting, waitFor } from "./wait.ts";

/** Some clients give up on a call that has sent no progress for a while. */
const HEARTBEAT_SECONDS = 10;

/** Puts a request, which may name its session by a prefix. What it starts outlives this process. */
export async function submit<R extends Request>(request: R): Promise<Answer<R>> {
  await recoverAbandoned();
  const named = "session" in request && typeof request.session === "string" && { session: resolveId(request.session) };
  return ask({ ...request, ...named }, { disown: true });
}

export interface Following extends Omit<Waiting, "onChange"> {
  /** Called while it runs, whenever there is news. */
  onProgress?: (progress: Progress) => void;
}

export async function follow(prefix: string, { onProgress, ...waiting }: Following): Promise<SessionJson> {
  const read = followSessions();
  let told = "";
  const onChange = (session: Session): void => {
    if (!onProgress || session.state === "done") return;
    const progress = progressOf(session, read);
    const beat = Math.floor(progress.seconds / HEARTBEAT_SECONDS);
    const news = JSON.stringify({ ...progress, seconds: beat, quiet_seconds: 0 });
    if (news !== told) onProgress(progress);
    told = news;
  };
  return viewSession(await waitFor(resolveId(prefix), { ...waiting, onChange }));
}
