// Lists thousands of sessions without reading thousands of records. The index is only a cache: a record only grows,
// so what the index says of a session holds exactly while the record has the size that was noted with it.
import fs from "node:fs";
import type { SessionJson } from "../contracts/session-json.ts";
import { UserError } from "../system/errors.ts";
import { ifThere, list, lstat, writeWhole } from "../system/files.ts";
import { parseJson, safeJson } from "../system/json.ts";
import { packagePath, statePath } from "../system/state.ts";
import { oneLine } from "../system/text.ts";
import { RECORD_NAME } from "./paths.ts";
import { readSession } from "./record.ts";
import { awaitsLanding } from "./session.ts";
import { viewSession } from "./view.ts";

/** What a row of a list or a tree needs to know of a session. */
export interface Summary {
  id: string;
  parent: string | null;
  root: string;
  title: string;
  tool: string;
  createdAt: string;
  updatedAt: string;
  /** Its decision, or its state until it has one. */
  standing: NonNullable<SessionJson["decision"]> | Exclude<SessionJson["state"], "done">;
  /** Whether that is the manager's decision, which the checks may not bear out. */
  byManager?: true;
  /** Whether a change of its own has `landed`, or is approved and `due` to; or its pull request was `merged`. */
  landing?: "landed" | "due" | "merged";
  /** Whether it has questions for the manager. Those of a Layer 2 child are for its parent. */
  asks?: true;
}

export interface Listed extends Summary {
  /** Of the record, in bytes. */
  size: number;
  /** The session as `--json` prints it, on one line. */
  json: Buffer;
}

/** The first line of the index. The sessions' JSON follows it, back to back. */
interface Head {
  /** Another build may view a session in another way. */
  build: string;
  /** With the length of each one's JSON in its place. */
  sessions: (Omit<Listed, "json"> & { json: number | Buffer })[];
}

/** So few records are read sooner than the index is written. */
const WORTH_INDEXING = 20;

/** Every session that can be read, oldest first. */
export function listSessions(unreadable: (error: UserError) => void = () => {}): Listed[] {
  const folder = statePath("sessions");
  const sizeOf = (id: string): number | undefined => ifThere(() => fs.statSync(`${folder}/${id}/${RECORD_NAME}`).size);
  const unseen = new Set(list(folder));
  const indexed = readIndex();
  const current = indexed.filter(({ id, size }) => sizeOf(id) === size && unseen.delete(id));
  // The size is taken first, so that an event appended meanwhile shows as a change next time.
  const read = [...unseen].flatMap((id) => summarize(id, sizeOf(id), unreadable) ?? []);
  const sessions = current.concat(read);
  if (read.length > 0) sessions.sort((one, other) => compare(one.createdAt, other.createdAt));
  const settled = read.filter(({ standing }) => standing !== "queued" && standing !== "running");
  if (Math.max(settled.length, indexed.length - sessions.length) >= WORTH_INDEXING) writeIndex(sessions);
  return sessions;
}

/** Such as `approve by the manager, not landed`. */
export function describeStanding({ standing, byManager, landing }: Summary): string {
  const where = landing ? `, ${landing === "due" ? "not landed" : landing}` : "";
  return `${standing}${byManager ? " by the manager" : ""}${where}`;
}

/** For when sessions are removed: nothing of them may stay behind. */
export function dropIndex(): void {
  fs.rmSync(indexFile(), { force: true });
}

function summarize(id: string, size: number | undefined, unreadable: (error: UserError) => void): Listed | undefined {
  if (size === undefined) return undefined;
  try {
    const session = readSession(id);
    const { kind, parent, root, title, createdAt, updatedAt } = session;
    const view = viewSession(session);
    const standing = view.decision ?? (view.state === "queued" ? "queued" : "running");
    const due = session.approval && awaitsLanding(session);
    const landing = view.landed ? "landed" : view.pull_request?.merged ? "merged" : due ? "due" : undefined;
    const asks = (standing === "escalate" && session.depth === 1 && view.questions.length > 0) || undefined;
    const json = Buffer.from(safeJson(view));
    return {
      id,
      parent,
      root,
      // An approved plan must not pass for work that is done. The other kinds' titles name them.
      title: kind === "plan" || kind === "debate" ? `${kind}: ${title}` : title,
      tool: oneLine(view.tool),
      createdAt,
      updatedAt,
      standing,
      byManager: view.decided_by === "manager" || undefined,
      landing,
      asks,
      size,
      json,
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    unreadable(error);
    return undefined;
  }
}

function readIndex(): Listed[] {
  const bytes = ifThere(() => fs.readFileSync(indexFile())) ?? Buffer.alloc(0);
  let offset = bytes.indexOf("\n") + 1;
  const head = parseJson(bytes.toString("utf8", 0, offset)) as Head | undefined;
  if (head?.build !== build()) return [];
  for (const session of head.sessions) {
    const start = offset;
    offset += session.json as number;
    session.json = bytes.subarray(start, offset);
  }
  // A power cut can leave a file that is shorter than it should be, or that ends in zeros.
  return offset === bytes.length && bytes.at(-1) !== 0 ? (head.sessions as Listed[]) : [];
}

function writeIndex(sessions: Listed[]): void {
  const head: Head = { build: build(), sessions: sessions.map((each) => ({ ...each, json: each.json.length })) };
  const parts = [Buffer.from(`${JSON.stringify(head)}\n`), ...sessions.map(({ json }) => json)];
  try {
    writeWhole(indexFile(), Buffer.concat(parts));
  } catch {
    // The state is read-only in a sandbox, and a disk can be full. The next list is only slower.
  }
}

/** Beside the records, so that whatever hides them hides it. */
function indexFile(): string {
  return statePath("sessions", ".index");
}

/** The state's own path is part of a session's JSON. */
function build(): string {
  return `${statePath()} ${lstat(packagePath("dist/cli.cjs"))?.ctimeMs}`;
}

/** Times in ISO form sort as text, and `localeCompare` would first load a collator. */
function compare(one: string, other: string): number {
  return one < other ? -1 : Number(one > other);
}
