// One run of a loop, waited for and told.
import { ask } from "../../client/ask.ts";
import { waitFor } from "../../client/wait.ts";
import type { SessionJson } from "../../contracts/session-json.ts";
import { brief } from "../../decision/brief.ts";
import type { Loop } from "../../org/loops/loop.ts";
import { viewSession } from "../../session/view.ts";
import { oneLine } from "../../system/text.ts";
import { printAdvice } from "../print.ts";
import { type Setting, type Tick, tick } from "./tick.ts";

export interface LoopRun {
  loop: string;
  at: string;
  outcome: Tick["outcome"] | NonNullable<SessionJson["decision"]>;
  message: string;
  next: string | null;
  session: SessionJson | null;
}

/** Ctrl-C cancels the session. After any other signal it goes on alone, as it does when `csa run` is killed. */
export async function runLoop(setting: Setting, loop: Loop): Promise<LoopRun> {
  const { outcome, message, session: id, joined, next } = await tick(setting, loop);
  const ran = { loop: loop.name, at: new Date().toISOString(), outcome, message, next: next?.toISOString() ?? null };
  if (outcome !== "started" || !id) return { ...ran, session: null };
  printAdvice(`${oneLine(loop.name)}: session ${id}. Wait for it with: csa session wait ${id}`);
  let session = await waitFor(id, { signal: setting.signal });
  if (session.state !== "done" && !joined && setting.signal.reason === "SIGINT") {
    printAdvice(`${oneLine(loop.name)}: cancelling, and saving the work so far.`);
    await ask({ kind: "kill", session: id });
    session = await waitFor(id);
  }
  const view = viewSession(session);
  return { ...ran, outcome: view.decision ?? outcome, session: view };
}

export function describe({ loop, at, outcome, message, next, session }: LoopRun): string {
  const words: Partial<Record<typeof outcome, string>> = {
    not_due: next ? `next run at ${timeOf(next)}` : "its schedule has run out",
    skipped: "skipped, as `when` says no",
  };
  const details = [message, session && brief(session)].filter(Boolean).join("\n").trim();
  const indented = details && `${details.replace(/^/gm, "  ")}\n`;
  return `${timeOf(at)} ${oneLine(loop)}: ${words[outcome] ?? outcome}\n${indented}`;
}

export function timeOf(iso: string): string {
  return iso.replace(/\.\d+Z$/, "Z");
}
