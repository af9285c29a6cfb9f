// A signal is a file, signals/ROLE/STATE/ID.json. Every change is one rename, so no lock is needed, no crash leaves
// half a signal, and acknowledged signals lie where an inbox never looks.
import fs from "node:fs";
import path from "node:path";
import { customAlphabet } from "nanoid";
import {
  SIGNAL_STATES,
  SIGNAL_VERSION,
  type Signal,
  type SignalState,
  type StoredSignal,
} from "../contracts/signal.ts";
import { UserError } from "../system/errors.ts";
import { ifThere, list, lstat, readText } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { redact } from "../system/secrets.ts";

export type Draft = Pick<StoredSignal, "kind" | "to" | "from" | "text"> &
  Partial<Pick<StoredSignal, "id" | "session" | "about">>;

/** A younger draft may be that of a signal which is being sent. */
const DRAFT_LIFE_MS = 3600_000;

const newId = customAlphabet("23456789bcdfghjkmnpqrstvwxz", 12);

/** Returns once the signal is on the disk. An id that was sent before makes no second signal. */
export function sendSignal(office: string, draft: Draft): Signal {
  const { id = newId(), kind, to, from, session = null, about = null } = draft;
  const earlier = readSignal(office, to, id);
  if (earlier && earlier.state !== "unread") return earlier;
  const [sent_at, text] = [new Date().toISOString(), redact(draft.text)];
  const stored: StoredSignal = { version: SIGNAL_VERSION, id, kind, to, from, session, about, sent_at, text };
  for (const state of SIGNAL_STATES) fs.mkdirSync(tray(office, to, state), { recursive: true });
  const unfinished = path.join(office, "signals", to, `${id}.${process.pid}.draft`);
  fs.writeFileSync(unfinished, `${JSON.stringify(stored, null, 2)}\n`, { flush: true });
  fs.renameSync(unfinished, signalFile(office, to, "unread", id));
  const folder = fs.openSync(tray(office, to, "unread"), "r");
  fs.fsyncSync(folder);
  fs.closeSync(folder);
  return { ...stored, state: "unread" };
}

export function findSignal(office: string, id: string): Signal | undefined {
  if (!/^[a-z0-9-]+$/.test(id)) return undefined;
  for (const role of recipients(office)) {
    const signal = readSignal(office, role, id);
    if (signal) return signal;
  }
  return undefined;
}

/** Oldest first. */
export function signalsOf(office: string, role: string, states: readonly SignalState[]): Signal[] {
  const ids = new Set(states.flatMap((state) => idsIn(office, role, state)));
  return [...ids]
    .flatMap((id) => readSignal(office, role, id) ?? [])
    .filter(({ state }) => states.includes(state))
    .sort((one, other) => Date.parse(one.sent_at) - Date.parse(other.sent_at));
}

/** One listing of one folder, and no file is read. */
export function countUnread(office: string, role: string): number {
  return idsIn(office, role, "unread").length;
}

/** Every name to which a signal was ever sent. */
export function recipients(office: string): string[] {
  return list(path.join(office, "signals"));
}

/** False if it had got that far already. Of several who try at once, one is told true. */
export function advance(office: string, { to, id }: Signal, state: SignalState): boolean {
  const moveFrom = (earlier: SignalState): boolean | undefined =>
    ifThere(() => {
      fs.renameSync(signalFile(office, to, earlier, id), signalFile(office, to, state, id));
      return true;
    });
  return SIGNAL_STATES.slice(0, SIGNAL_STATES.indexOf(state)).some(moveFrom);
}

/** Removes the signals that were acknowledged before this time, and what killed senders left. Returns how many signals. */
export function pruneSignals(office: string, before: number): number {
  const removeOld = (folder: string, ending: string, time: number): number => {
    const files = list(folder).flatMap((name) => (name.endsWith(ending) ? path.join(folder, name) : []));
    // The rename that acknowledged it set its ctime.
    const old = files.filter((file) => Math.floor(lstat(file)?.ctimeMs ?? time + 1) <= time);
    for (const file of old) fs.rmSync(file, { force: true });
    return old.length;
  };
  let removed = 0;
  for (const role of recipients(office)) {
    removeOld(path.join(office, "signals", role), ".draft", Math.min(before, Date.now() - DRAFT_LIFE_MS));
    removed += removeOld(tray(office, role, "acknowledged"), ".json", before);
  }
  return removed;
}

export function tray(office: string, role: string, state: SignalState): string {
  return path.join(office, "signals", role, state);
}

/** Who sent it, in words. */
export function senderOf({ from, session }: StoredSignal): string {
  return from ?? (session ? `session ${session}` : "a person");
}

function signalFile(office: string, role: string, state: SignalState, id: string): string {
  return path.join(tray(office, role, state), `${id}.json`);
}

function idsIn(office: string, role: string, state: SignalState): string[] {
  return list(tray(office, role, state)).flatMap((name) => /^([a-z0-9-]+)\.json$/.exec(name)?.[1] ?? []);
}

/** Looks in the order in which a signal moves, so that one which is moving is not missed. */
function readSignal(office: string, role: string, id: string): Signal | undefined {
  for (const state of SIGNAL_STATES) {
    const file = signalFile(office, role, state, id);
    const content = readText(file);
    if (content !== undefined) return { ...parseSignal(file, content), id, to: role, state };
  }
  return undefined;
}

/** A damaged file tells of itself, and does not stand in the way of the others. */
function parseSignal(file: string, content: string): Omit<StoredSignal, "id" | "to"> {
  const stored = parseJson(content) as StoredSignal | null | undefined;
  if (stored && stored.version > SIGNAL_VERSION) {
    throw new UserError(
      `${file} has signal version ${stored.version}, and this csa reads up to version ${SIGNAL_VERSION}.`,
      "Upgrade csa-runner.",
    );
  }
  if (typeof stored?.text === "string" && typeof stored.sent_at === "string") return stored;
  const nobody = { from: null, session: null, about: null, sent_at: new Date(0).toISOString() };
  return { version: SIGNAL_VERSION, kind: "message", ...nobody, text: `This signal is damaged: ${file}` };
}
