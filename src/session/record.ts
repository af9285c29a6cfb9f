// A session's record is a file of events, one JSON object a line, that only ever grows.
import fs from "node:fs";
import { UserError } from "../system/errors.ts";
import { list, readFrom, readText, writeWhole } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { statePath } from "../system/state.ts";
import { oneLine, some } from "../system/text.ts";
import { type Event, type EventOf, RECORD_VERSION, type Recorded } from "./events.ts";
import { recordFile, SESSION_LOCK } from "./paths.ts";
import { applyEvent, type Session, startSession } from "./session.ts";

/** The events in these lines. A crash or a full disk can leave part of a line, which stands for an event that never happened. */
function eventsIn(lines: string): Recorded[] {
  return lines.split("\n").flatMap((line) => (parseJson(line) as Recorded | undefined) ?? []);
}

export function readEvents(id: string): Recorded[] {
  return eventsIn(readText(recordFile(id)) ?? "");
}

export function readSession(id: string): Session {
  return fold(id, readEvents(id));
}

/** Undefined if there is no such session, as after `csa session clean`. */
export function findSession(id: string): Session | undefined {
  return fs.existsSync(recordFile(id)) ? readSession(id) : undefined;
}

export function findRecorder(id: string): Recorder | undefined {
  return fs.existsSync(recordFile(id)) ? new Recorder(id) : undefined;
}

/** Gives the session as it is at each call, reading only the lines that are new. */
export function followSession(id: string): () => Session {
  let session: Session | undefined;
  let offset = 0;
  return () => {
    const added = readFrom(recordFile(id), offset) ?? fail(id);
    const whole = added.lastIndexOf("\n") + 1;
    const events = eventsIn(added.toString("utf8", 0, whole));
    session = session ? events.reduce(applyEvent, session) : fold(id, events);
    offset += whole;
    return eventsIn(added.toString("utf8", whole)).reduce(applyEvent, session);
  };
}

/** Gives any session as it is now, or undefined if its record is gone or damaged. */
export type Reader = (id: string) => Session | undefined;

export function followSessions(): Reader {
  const followed = new Map<string, () => Session>();
  return (id) => {
    const current = followed.get(id) ?? followSession(id);
    followed.set(id, current);
    try {
      return current();
    } catch (error) {
      if (error instanceof UserError) return undefined;
      throw error;
    }
  };
}

function fold(id: string, [opened, dispatched, ...rest]: Recorded[]): Session {
  if (opened?.type === "opened" && opened.version > RECORD_VERSION) {
    throw new UserError(
      `Session ${id} has record version ${opened.version}, and this csa reads up to version ${RECORD_VERSION}.`,
      "Upgrade csa-runner.",
    );
  }
  if (opened?.type !== "opened" || dispatched?.type !== "dispatched") return fail(id);
  return rest.reduce(applyEvent, startSession(opened, dispatched));
}

function fail(id: string): never {
  throw new UserError(
    `The record of session ${id} is missing or damaged.`,
    `Whatever work was saved is under refs/csa/${id}/.`,
  );
}

/** Every session that can be read, oldest first. */
export function readSessions(unreadable: (error: UserError) => void = () => {}): Session[] {
  const sessions = sessionIds().flatMap((id) => {
    try {
      return readSession(id);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      unreadable(error);
      return [];
    }
  });
  return sessions.sort((one, other) => one.createdAt.localeCompare(other.createdAt));
}

export function resolveId(prefix: string): string {
  const wanted = prefix.trim().toLowerCase();
  const matches = wanted ? sessionIds(wanted) : [];
  if (matches.length === 1 && matches[0]) return matches[0];
  const away = awayTask(prefix);
  if (away) {
    const fix = `Wait for it with \`csa session wait ${away.id}\`, or stop the whole batch with \`csa session kill ${away.batch}\`.`;
    throw new UserError(away.told, fix);
  }
  throw matches.length === 0
    ? new UserError(`There is no session "${oneLine(prefix)}".`, "`csa session list` shows them.")
    : new UserError(`"${wanted}" fits several sessions: ${some(matches)}.`, "Give more of the id.");
}

/** A task of a running batch that a cluster's worker has, and whose session is therefore not on this machine yet. */
export function awayTask(prefix: string): { id: string; batch: string; told: string } | undefined {
  const wanted = prefix.trim().toLowerCase();
  if (!wanted || sessionIds(wanted).length > 0) return undefined;
  const read = followSessions();
  for (const lock of list(statePath("locks")).filter((name) => name.startsWith(SESSION_LOCK))) {
    const batch = lock.slice(SESSION_LOCK.length);
    const task = read(batch)?.batch?.tasks.find(({ session, decision }) => !decision && session?.startsWith(wanted));
    if (!task?.session) continue;
    const told = `The task "${oneLine(task.name)}" of batch ${batch} is on a worker. Its session arrives when it ends.`;
    return { id: task.session, batch, told };
  }
  return undefined;
}

function sessionIds(prefix = ""): string[] {
  return list(statePath("sessions")).filter((id) => id.startsWith(prefix) && fs.existsSync(recordFile(id)));
}

/** The writer of a record. Only the holder of the session's lock may have one. */
export class Recorder {
  session: Session;
  /** Whether the file may end in part of a line. */
  #torn: boolean;

  constructor(id: string) {
    this.session = readSession(id);
    this.#torn = !readText(recordFile(id))?.endsWith("\n");
  }

  /** Both events appear at once, so that no reader meets a session without a task. */
  static create(opened: EventOf<"opened">, dispatched: EventOf<"dispatched">): Recorder {
    writeWhole(
      recordFile(opened.id),
      [opened, dispatched].map((event) => `${JSON.stringify(stamped(event))}\n`).join(""),
    );
    return new Recorder(opened.id);
  }

  /** `before` sees the session as the event will leave it, ahead of every reader. */
  append(event: Event, before?: (session: Session) => void): void {
    const recorded = stamped(event);
    const next = applyEvent(this.session, recorded);
    before?.(next);
    const line = `${this.#torn ? "\n" : ""}${JSON.stringify(recorded)}\n`;
    this.#torn = true;
    fs.appendFileSync(recordFile(next.id), line);
    this.#torn = false;
    this.session = next;
  }
}

function stamped(event: Event): Recorded {
  return { ...event, at: new Date().toISOString() };
}
