// What `csa watch` shows, as data. Only the sessions that get a row are read, however many are on record.

import type { Listed, Summary } from "../session/listing.ts";
import { type Activity, readActivities } from "../session/live.ts";
import { type Progress, progressOf, runningAgents } from "../session/progress.ts";
import type { Reader } from "../session/record.ts";
import type { Session } from "../session/session.ts";
import { viewSession } from "../session/view.ts";
import { group } from "../system/group.ts";
import { head, oneLine } from "../system/text.ts";

export interface Board {
  running: Branch[];
  questions: Question[];
  /** The latest, and the latest of those that still wait to be settled or landed. */
  finished: Branch[];
  /** How many more there are of each. */
  omitted: { questions: number; finished: number };
}

export interface Branch extends Progress {
  title: string;
  role: string | null;
  /** Its name in its batch. */
  task: string | null;
  standing: Summary["standing"];
  landing: Summary["landing"] | null;
  /** Why it was not approved, or what the manager approved it in spite of. */
  reason: string | null;
  /** Its reviewers and debaters. */
  judges: Judge[];
  children: Branch[];
  /** The children that have no row, by their standing. */
  omitted: Partial<Record<Summary["standing"], number>>;
}

export interface Judge extends Pick<Progress, "action" | "cost_usd"> {
  job: string;
  tool: string;
  /** Null while it runs, which is when it has the two times. */
  verdict: string | null;
  seconds: number | null;
  quiet_seconds: number | null;
}

export interface Question {
  session: string;
  title: string;
  questions: string[];
  next: string;
}

const MOST = { finished: 10, questions: 20, idleChildren: 5 };

/** Which children get a row first. Of those with the same standing, the latest do. */
const URGENCY: Summary["standing"][] = ["running", "escalate", "reject", "queued", "approve"];

interface Survey {
  read: Reader;
  now: number;
  childrenOf: Map<string | null, Listed[]>;
  /** How many children that are not running get a row. */
  room: number;
}

/** With `focus`, that one session with all of its children. */
export function boardOf(listed: Listed[], read: Reader, focus?: string, now = Date.now()): Board {
  const childrenOf = group(listed.map((each) => [each.parent, each]));
  const family = (root: Listed): Listed[] => [root, ...(childrenOf.get(root.id) ?? []).flatMap(family)];
  const sessions = focus ? listed.filter(({ id }) => id === focus).flatMap(family) : listed;
  const survey = { read, now, childrenOf, room: focus ? Number.POSITIVE_INFINITY : MOST.idleChildren };

  // A task that is followed up runs while its batch is done, and so heads a tree of its own.
  const finished = newestFirst(tops(sessions).filter((each) => !isActive(each)));
  const escalated = finished.filter(({ standing }) => standing === "escalate");
  const due = finished.filter(({ landing }) => landing === "due");
  const shown = newestFirst([...new Set([finished, escalated, due].flatMap((some) => some.slice(0, MOST.finished)))]);
  const asking = newestFirst(sessions.filter(({ asks }) => asks));
  return {
    running: tops(sessions.filter(isActive)).flatMap((each) => branchOf(each, survey)),
    questions: asking.slice(0, MOST.questions).flatMap(({ id }) => questionOf(read(id))),
    finished: shown.flatMap((each) => branchOf(each, survey)),
    omitted: { questions: Math.max(0, asking.length - MOST.questions), finished: finished.length - shown.length },
  };
}

function isActive({ standing }: Listed): boolean {
  return standing === "running" || standing === "queued";
}

/** Those whose parent is not among them. */
function tops(sessions: Listed[]): Listed[] {
  const ids = new Set(sessions.map(({ id }) => id));
  return sessions.filter(({ parent }) => parent === null || !ids.has(parent));
}

function newestFirst(sessions: Listed[]): Listed[] {
  return sessions.toSorted((one, other) => (one.updatedAt < other.updatedAt ? 1 : -1));
}

function branchOf({ id, title, tool, standing, landing }: Listed, survey: Survey, task?: string): Branch[] {
  const { read, now, childrenOf, room } = survey;
  const session = read(id);
  if (!session) return [];
  const children = childrenOf.get(id) ?? [];
  const urgent = URGENCY.flatMap((wanted) => children.filter((child) => child.standing === wanted).reverse());
  const hidden = new Set(urgent.filter((child) => child.standing !== "running").slice(room));
  const omitted: Branch["omitted"] = {};
  for (const child of hidden) omitted[child.standing] = (omitted[child.standing] ?? 0) + 1;
  const names = new Map(session.batch?.tasks.map((each) => [each.session, oneLine(each.name)]));
  const progress = progressOf(session, read, now);
  const activities = readActivities(session);
  const judges = judgesOf(session, activities, now);
  // Judges and children tell of their actions in their own rows.
  const delegates = judges.some(({ verdict }) => !verdict) || children.some(isActive);
  const reasons = session.state === "done" ? (session.ruling?.reasons ?? []) : [];
  return [
    {
      ...progress,
      tool: tool || null,
      action: delegates ? authorsAction(session, activities) : progress.action,
      title,
      role: session.task.role?.name ?? null,
      task: task ?? null,
      standing,
      landing: landing ?? null,
      reason: head(oneLine(reasons.map(({ code, message }) => `${code}: ${message}`).join(" | ")), 300) || null,
      judges,
      children: children
        .filter((child) => !hidden.has(child))
        .flatMap((child) => branchOf(child, survey, names.get(child.id))),
      omitted,
    },
  ];
}

function isAuthor({ job }: { job: string }): boolean {
  return job === "work" || job === "plan";
}

function authorsAction(session: Session, activities: Activity[]): string | null {
  const author = runningAgents(session).find(isAuthor);
  return activities.find(({ log }) => log === author?.log)?.action ?? null;
}

function judgesOf(session: Session, activities: Activity[], now: number): Judge[] {
  const since = (time: string): number => Math.max(0, Math.floor((now - Date.parse(time)) / 1000));
  const { reviews, debate } = viewSession(session);
  const given = (debate?.positions ?? reviews).map(({ tool, verdict }) => {
    const idle = { action: null, cost_usd: null, seconds: null, quiet_seconds: null };
    return { job: debate ? "debate" : "review", tool: oneLine(tool), verdict, ...idle };
  });
  const judging = runningAgents(session)
    .filter((agent) => !isAuthor(agent))
    .map(({ job, tool, log, startedAt }) => {
      const { action = null, usage, heardAt = startedAt } = activities.find((each) => each.log === log) ?? {};
      const times = { seconds: since(startedAt), quiet_seconds: since(heardAt) };
      return { job, tool: oneLine(tool), verdict: null, action, cost_usd: usage?.cost_usd ?? null, ...times };
    });
  return [...given, ...judging];
}

function questionOf(session: Session | undefined): Question[] {
  if (!session) return [];
  const { title, questions, next } = viewSession(session);
  return [{ session: session.id, title, questions, next }];
}
