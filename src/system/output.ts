import fs from "node:fs";
import { readText } from "./files.ts";
import { parseJson } from "./json.ts";
import type { Sink } from "./pipe.ts";
import { redact } from "./secrets.ts";
import { ends, oneLine, printable } from "./text.ts";

const HEAD_BYTES = 2 * 1024 * 1024;
const TAIL_BYTES = 1024 * 1024;
const EXCERPT_BYTES = 4000;
const MAX_LINE_BYTES = 4 * 1024 * 1024;
const OVERSIZED_START_BYTES = 1024;
const LINE_FEED = 10;
const OPENING_BRACE = 123;

/** A program's output on disk: its head as it comes, its tail at the end, and no secret's value. */
export class Log {
  readonly file: string;
  /** When the program started, or last printed anything. */
  heardAt = Date.now();
  closed = false;
  readonly #heading: string;
  #latest = "";
  #written = 0;
  /** What has not been written yet. */
  readonly #held = new Gathered();
  #cut = 0;

  /** A `command` is named on the first line. */
  constructor(file: string, command?: string) {
    this.file = file;
    this.#heading = command === undefined ? "" : `$ ${oneLine(redact(command))}\n`;
    this.#append(this.#heading);
  }

  /** The last one that was written. */
  get lastLine(): string {
    return this.#latest.slice(this.#latest.lastIndexOf("\n") + 1);
  }

  readonly write: Sink = (chunk) => {
    const held = this.#held;
    this.heardAt = Date.now();
    held.add(chunk);
    if (this.#written >= HEAD_BYTES) {
      if (held.length > 2 * TAIL_BYTES) this.#dropAllButTail();
    } else if (chunk.includes(LINE_FEED)) {
      // Whole lines only, since a secret split over two writes would not be recognised.
      this.#flush(held.length - chunk.length + chunk.lastIndexOf(LINE_FEED) + 1);
    } else if (held.length > HEAD_BYTES) this.#flush(held.length);
  };

  close(): void {
    this.closed = true;
    this.#dropAllButTail();
    if (this.#cut > 0) this.#append(`\n[${this.#cut} bytes cut here]\n`);
    this.#flush(this.#held.length);
  }

  /** Enough of the output to act on. */
  excerpt(): string {
    return printable(ends((readText(this.file) ?? "").slice(this.#heading.length), EXCERPT_BYTES)).trim();
  }

  #flush(bytes: number): void {
    const text = redact(this.#held.text(bytes));
    this.#append(text);
    this.#latest = text.trimEnd() || this.#latest;
    this.#held.drop(bytes);
    this.#written += bytes;
  }

  #dropAllButTail(): void {
    const excess = Math.max(0, this.#held.length - TAIL_BYTES);
    this.#held.drop(excess);
    this.#cut += excess;
  }

  #append(text: string): void {
    try {
      if (text) fs.appendFileSync(this.file, text);
    } catch {
      // A full disk may cost the log, but not the work that it describes.
    }
  }
}

/** Where a tool's events are retold for people, beside its log. */
export function transcriptOf(log: string): string {
  return log.replace(/\.log$/, ".txt");
}

/** Parses output as JSON lines, split at line feeds alone. Others are skipped; of an oversized one, the start is told. */
export function jsonLines(receive: (value: unknown) => void, oversized?: (start: string) => void): Sink {
  const line = new Gathered();
  let skipping = false;
  return (chunk) => {
    for (let start = 0; start < chunk.length; ) {
      const feed = chunk.indexOf(LINE_FEED, start);
      const end = feed < 0 ? chunk.length : feed;
      const overflows = line.length + end - start > MAX_LINE_BYTES;
      if (overflows && !skipping) oversized?.(line.text(Math.min(line.length, OVERSIZED_START_BYTES)));
      skipping ||= overflows || (line.length === 0 && chunk[start] !== OPENING_BRACE);
      if (!skipping) line.add(chunk.subarray(start, end));
      if (feed < 0) return;
      const value = skipping ? undefined : parseJson(line.text(line.length));
      line.drop(line.length);
      skipping = false;
      start = feed + 1;
      if (value !== undefined) receive(value);
    }
  };
}

/** Bytes in one buffer that is used again and again. */
class Gathered {
  length = 0;
  #buffer = Buffer.alloc(0);

  add(chunk: Buffer): void {
    const needed = this.length + chunk.length;
    if (needed > this.#buffer.length) this.#buffer = Buffer.concat([this.#buffer], 2 * needed);
    this.length += chunk.copy(this.#buffer, this.length);
  }

  text(bytes: number): string {
    return this.#buffer.toString("utf8", 0, bytes);
  }

  drop(bytes: number): void {
    this.#buffer.copyWithin(0, bytes, this.length);
    this.length -= bytes;
  }
}
