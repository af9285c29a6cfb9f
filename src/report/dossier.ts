// Everything that the page about one session shows, read and made safe to pass on.
import path from "node:path";
import type { Statement } from "../contracts/debate.ts";
import type { CheckResult } from "../contracts/evidence.ts";
import { MAX_PACKET_BYTES } from "../contracts/limits.ts";
import type { SessionJson } from "../contracts/session-json.ts";
import { logsOf } from "../session/logs.ts";
import { sessionPath } from "../session/paths.ts";
import { progressOf } from "../session/progress.ts";
import { followSessions, type Reader, readEvents, readSession } from "../session/record.ts";
import { type Attempt, attemptsOf } from "../session/retell.ts";
import type { Session } from "../session/session.ts";
import { viewSession } from "../session/view.ts";
import { readText, untrustedText } from "../system/files.ts";
import { mapStrings } from "../system/json.ts";
import { type Diff, readDiff } from "./diff.ts";
import { scrubber } from "./scrub.ts";
import { standingOf, type Timeline, timelineOf } from "./timeline.ts";

export interface Dossier {
  view: SessionJson;
  project: string;
  cost: number | null;
  attempts: Attempt[];
  checks: (CheckResult & { output: string })[];
  statements: Statement[];
  diff: Diff;
  timeline: Timeline;
  /** A batch's tasks, or else the children. */
  parts: Part[];
  plan: string;
  /** The packet and its follow-ups. */
  messages: Text[];
  logs: Text[];
  omittedLogs: number;
}

export interface Part {
  name: string;
  dependsOn: string[];
  session: string | null;
  standing: string;
  /** Why it was not approved, or else its summary. */
  note: string;
  attempts: number;
  cost: number | null;
}

export interface Text {
  title: string;
  text: string;
}

/** Of each log, check's output and packet. */
const MAX_CHARACTERS = 40_000;
const MAX_LOGS = 50;

export async function readDossier(id: string): Promise<Dossier> {
  const [session, events] = [readSession(id), readEvents(id)];
  const scrub = scrubber(session.root);
  const excerpt = (file: string): string => cut(scrub(readText(file) ?? "").trimEnd());
  const read = followSessions();
  const view = viewSession(session);
  const attempts = attemptsOf(events);
  const parts = partsOf(session, view, read);
  const children = parts.flatMap(({ name, session: child }) => {
    const found = child && session.children.includes(child) && read(child);
    return found ? [[name, found] as [string, Session]] : [];
  });
  const logs = logsOf(session);
  const told = {
    view,
    project: path.basename(session.root),
    cost: progressOf(session, read).cost_usd,
    attempts,
    checks: (session.evidence?.checks ?? []).map((check) => ({
      ...check,
      output: check.log ? excerpt(sessionPath(id, "logs", check.log)) : "",
    })),
    timeline: timelineOf({ session, events, attempts, children }, new Date().toISOString()),
    parts,
    plan: cut(scrub((view.todo_path && untrustedText(view.todo_path, MAX_PACKET_BYTES)) ?? "")),
    statements: session.opinion?.statements ?? [],
    messages: session.messages.map(({ file }, index) => ({
      title: index === 0 ? "The packet" : `Follow-up ${index}`,
      text: excerpt(sessionPath(id, file)),
    })),
    logs: logs.slice(-MAX_LOGS).map(({ title, path: file }) => ({ title, text: excerpt(file) })),
    omittedLogs: Math.max(0, logs.length - MAX_LOGS),
  };
  return { ...mapStrings(told, scrub), diff: await diffOf(session, view) };
}

function partsOf({ batch, children, state }: Session, { tasks }: SessionJson, read: Reader): Part[] {
  const about = (child: Session | undefined): Pick<Part, "note" | "attempts" | "cost"> => ({
    note:
      (child?.state === "done" && child.ruling?.reasons[0]?.message) || (child?.accepted?.report.result.summary ?? ""),
    attempts: child?.attempts ?? 0,
    cost: child?.usage.cost_usd ?? null,
  });
  if (!tasks) {
    return children
      .flatMap((id) => read(id) ?? [])
      .map((child) => ({
        name: child.title,
        dependsOn: [],
        session: child.id,
        standing: standingOf(child),
        ...about(child),
      }));
  }
  return tasks.map(({ name, depends_on: dependsOn, session, decision }, index) => {
    const standing = decision ?? (session ? "running" : state === "done" ? "not run" : "waiting");
    const told = about(session ? read(session) : undefined);
    return { name, dependsOn, session, standing, ...told, note: batch?.tasks[index]?.reason?.message ?? told.note };
  });
}

function diffOf({ id, root, task, work, opinion }: Session, { reviews, changes }: SessionJson): Promise<Diff> {
  const named = new Set(reviews.flatMap(({ findings }) => findings.map(({ file }) => file)));
  const paths = changes.files.toSorted((one, other) => Number(named.has(other)) - Number(named.has(one)));
  return readDiff(root, task.start.base, opinion ? `refs/csa/${id}/judged` : (work?.commit ?? ""), paths);
}

/** Output tends to name its subject first and its failure last. */
function cut(text: string): string {
  const excess = text.length - MAX_CHARACTERS;
  if (excess <= 0) return text;
  const start = MAX_CHARACTERS / 4;
  const mark = `\n\n[Cut: ${excess.toLocaleString("en")} characters]\n\n`;
  return (text.slice(0, start) + mark + text.slice(start + excess)).toWellFormed();
}
