// Runs of loops, waited for.
import type { SessionJson } from "../../contracts/session-json.ts";
import type { Loop } from "../../org/loops/loop.ts";
import { viewSession } from "../../session/view.ts";
import { oneLine } from "../../system/text.ts";
import { openRepository } from "../../workspace/repository.ts";
import { readSetting, type Setting, type Wish } from "./setting.ts";
import { type Tick, tick } from "./tick.ts";

export interface LoopRun {
  loop: string;
  at: string;
  outcome: Tick["outcome"] | NonNullable<SessionJson["decision"]>;
  message: string;
  next: string | null;
  session: SessionJson | null;
}

export async function runOnce(cwd: string, wish: Wish): Promise<LoopRun[]> {
  const setting = readSetting(await openRepository(cwd), wish);
  return Promise.all(setting.loops.map((loop) => runLoop(setting, loop)));
}

/** Ctrl-C cancels the session. After any other signal it goes on alone, as it does when `csa run` is killed. */
export async function runLoop(setting: Setting, loop: Loop): Promise<LoopRun> {
  const { client, signal } = setting;
  const { outcome, message, session: id, joined, next } = await tick(setting, loop);
  const ran = { loop: loop.name, at: new Date().toISOString(), outcome, message, next: next?.toISOString() ?? null };
  if (outcome !== "started" || !id) return { ...ran, session: null };
  client.tell(`${oneLine(loop.name)}: session ${id}. Wait for it with: csa session wait ${id}`);
  let session = await client.waitFor(id, { signal });
  if (session.state !== "done" && !joined && signal.reason === "SIGINT") {
    client.tell(`${oneLine(loop.name)}: cancelling, and saving the work so far.`);
    await client.ask({ kind: "kill", session: id });
    session = await client.waitFor(id);
  }
  const view = viewSession(session);
  return { ...ran, outcome: view.decision ?? outcome, session: view };
}
