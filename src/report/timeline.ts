// What ran when. Time in which the session only waited for its manager is left out, or a day's pause would be all there is to see.
import type { Recorded } from "../session/events.ts";
import { type Attempt, objections } from "../session/retell.ts";
import type { Session } from "../session/session.ts";

export type Tone = "good" | "bad" | "warn" | "busy" | "plain";

export interface Span {
  label: string;
  note: string;
  tone: Tone;
  /** Seconds of the session's own time. */
  start: number;
  end: number;
}

export interface Timeline {
  seconds: number;
  spans: Span[];
}

export const TONES: Record<string, Tone> = {
  approve: "good",
  reject: "bad",
  escalate: "warn",
  running: "busy",
  queued: "busy",
};

export function standingOf({ state, ruling }: Session): string {
  return state === "done" ? (ruling?.decision ?? state) : state;
}

interface Story {
  session: Session;
  events: Recorded[];
  attempts: Attempt[];
  /** With the name that each goes by. */
  children: [label: string, child: Session][];
}

export function timelineOf({ session, events, attempts, children }: Story, now: string): Timeline {
  const last = session.state === "done" ? session.updatedAt : now;
  const clock = activeTime(events, last);
  const span = (label: string, note: string, tone: Tone, from: string, to: string | undefined): Span => {
    const closed = events.find(({ type, at }) => type === "closed" && at >= from)?.at;
    return { label, note, tone, start: clock(from), end: clock(to ?? closed ?? last) };
  };
  const authored = attempts.flatMap((attempt) => {
    const { number, tool, startedAt, endedAt, measuredAt } = attempt;
    const failed =
      objections({ ...attempt, reviews: [] }).length > 0 || attempt.evidence?.checks.some(({ passed }) => !passed);
    const checks =
      (failed || attempt.evidence?.checks.length) &&
      measuredAt &&
      endedAt &&
      span("Checks", failed ? "failed" : "passed", failed ? "bad" : "good", endedAt, measuredAt);
    return [span(`Attempt ${number}`, tool, "plain", startedAt, endedAt), ...(checks ? [checks] : [])];
  });
  const judged = session.agents
    .filter(({ job }) => job === "review" || job === "debate")
    .map(({ job, tool, startedAt, endedAt }) =>
      span(job === "review" ? "Review" : "Debate", tool, "busy", startedAt, endedAt),
    );
  const delegated = children.map(([label, child]) => {
    const standing = standingOf(child);
    const end = child.state === "done" ? child.updatedAt : last;
    return span(label, standing, TONES[standing] ?? "plain", child.createdAt, end);
  });
  const landings = events
    .filter(({ type }) => type === "landed")
    .map(({ at }) => {
      const begun = events.findLast((event) => ["approved", "resumed"].includes(event.type) && event.at <= at);
      return span("Landing", "", "good", begun?.at ?? at, at);
    });
  const spans = [...authored, ...judged, ...delegated, ...landings].sort((one, other) => one.start - other.start);
  return { seconds: clock(last), spans };
}

/** Gives how many seconds the session had been running by a time. */
function activeTime(events: Recorded[], last: string): (time: string) => number {
  const turns: { from: number; to: number }[] = [];
  for (const { type, at } of events) {
    if (type === "dispatched" || type === "resumed") turns.push({ from: Date.parse(at), to: Date.parse(last) });
    const turn = turns.at(-1);
    if (type === "closed" && turn) turn.to = Math.min(turn.to, Date.parse(at));
  }
  return (time) =>
    turns.reduce((sum, { from, to }) => sum + Math.max(0, Math.min(to, Date.parse(time)) - from), 0) / 1000;
}
