// What a session's processes are doing right now. It changes many times a second and is of no use later, so it is kept
// out of the record, in a file that is written over.
import fs from "node:fs";
import path from "node:path";
import type { Usage } from "../contracts/usage.ts";
import { readText, writeWhole } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import type { Log } from "../system/output.ts";
import { head, oneLine } from "../system/text.ts";
import { sessionPath } from "./paths.ts";
import type { Session } from "./session.ts";

/** One running agent or command. */
export interface Activity {
  /** The name of its log. */
  log: string;
  action?: string;
  /** When it started, or last printed anything. */
  heardAt: string;
  /** What it has used so far. */
  usage?: Usage;
}

interface LiveFile {
  version: number;
  /** The supervisor that wrote it. One that died leaves its file behind. */
  pid: number;
  activities: Activity[];
}

const VERSION = 1;
const WRITE_EVERY_MS = 250;
const MAX_ACTION_BYTES = 200;

export function readActivities({ id, state, supervisor }: Session): Activity[] {
  if (state === "done") return [];
  const live = parseJson(readText(liveFile(id)) ?? "") as LiveFile | undefined;
  return live?.version === VERSION && live.pid === supervisor.pid ? live.activities : [];
}

/** The writer. A task that is over within the first interval writes nothing. */
export class Live {
  readonly #file: string;
  readonly #open = new Map<Log, Pick<Activity, "action" | "usage">>();
  #timer: NodeJS.Timeout | undefined;
  #written = "";

  constructor(id: string) {
    this.#file = liveFile(id);
  }

  /** Adds to what is known of the process behind this log, until the log is closed. An action has to be redacted. */
  tell(log: Log, news: Pick<Activity, "action" | "usage"> = {}): void {
    this.#open.set(log, { ...this.#open.get(log), ...news });
    this.#timer ??= setInterval(() => this.#write(), WRITE_EVERY_MS).unref();
  }

  close(): void {
    clearInterval(this.#timer);
    if (this.#written) fs.rmSync(this.#file, { force: true });
  }

  #write(): void {
    for (const log of this.#open.keys()) if (log.closed) this.#open.delete(log);
    const activities = [...this.#open].map(([log, { action = log.lastLine, usage }]) => ({
      log: path.basename(log.file),
      action: head(oneLine(action), MAX_ACTION_BYTES) || undefined,
      heardAt: new Date(log.heardAt).toISOString(),
      usage,
    }));
    const text = JSON.stringify({ version: VERSION, pid: process.pid, activities } satisfies LiveFile);
    try {
      if (text !== this.#written) writeWhole(this.#file, text);
      this.#written = text;
    } catch {
      // A full disk may cost the news, but not the work.
    }
  }
}

function liveFile(id: string): string {
  return sessionPath(id, "live.json");
}
