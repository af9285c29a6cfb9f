import fs from "node:fs";
import { readText } from "./files.ts";
import { parseJson } from "./json.ts";
import type { Sink } from "./pipe.ts";
import { redact } from "./secrets.ts";
import { ends, printable } from "./text.ts";

const HEAD_BYTES = 2 * 1024 * 1024;
const TAIL_BYTES = 1024 * 1024;
const EXCERPT_BYTES = 4000;
const MAX_LINE_BYTES = 4 * 1024 * 1024;
const LINE_FEED = 10;

/** A program's output on disk: its head as it comes, its tail at the end, and no secret's value. */
export class Log {
  readonly file: string;
  #written = 0;
  #held: Buffer[] = [];
  #heldBytes = 0;
  #cut = 0;

  constructor(file: string) {
    this.file = file;
  }

  readonly write: Sink = (chunk) => {
    this.#held.push(chunk);
    this.#heldBytes += chunk.length;
    // Only whole lines are written, since a secret split over two writes would not be recognised.
    if (this.#written >= HEAD_BYTES) this.#drop();
    else if (chunk.includes(LINE_FEED)) this.#flush(chunk.length - chunk.lastIndexOf(LINE_FEED) - 1);
    else if (this.#heldBytes > HEAD_BYTES) this.#flush(0);
  };

  close(): void {
    if (this.#cut > 0) this.#append(`\n[${this.#cut} bytes cut here]\n`);
    this.#flush(0);
  }

  /** Enough of the output to act on. */
  excerpt(): string {
    return printable(ends(readText(this.file) ?? "", EXCERPT_BYTES)).trim();
  }

  #flush(keep: number): void {
    const held = Buffer.concat(this.#held);
    this.#append(redact(held.toString("utf8", 0, held.length - keep)));
    this.#written += held.length - keep;
    this.#held = [held.subarray(held.length - keep)];
    this.#heldBytes = keep;
  }

  #drop(): void {
    while (this.#heldBytes - (this.#held[0]?.length ?? 0) >= TAIL_BYTES) {
      const dropped = this.#held.shift()?.length ?? 0;
      this.#heldBytes -= dropped;
      this.#cut += dropped;
    }
  }

  #append(text: string): void {
    try {
      if (text) fs.appendFileSync(this.file, text);
    } catch {
      // A full disk may cost the log, but not the work that it describes.
    }
  }
}

/** Parses output as JSON lines, split at line feeds alone. Other lines, and oversized ones, are skipped. */
export function jsonLines(receive: (value: unknown) => void): Sink {
  let parts: Buffer[] = [];
  let bytes = 0;
  const gather = (part: Buffer): void => {
    bytes += part.length;
    if (bytes <= MAX_LINE_BYTES) parts.push(part);
    else parts = [];
  };
  return (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
      gather(chunk.subarray(start, end));
      const line = Buffer.concat(parts).toString();
      const value = line.startsWith("{") ? parseJson(line) : undefined;
      if (value !== undefined) receive(value);
      [parts, bytes, start] = [[], 0, end + 1];
    }
    gather(chunk.subarray(start));
  };
}
