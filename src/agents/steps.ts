// What an agent does, in one form for every tool, and as a transcript for people. It decides nothing.
import * as z from "zod";
import type { Log } from "../system/output.ts";
import { redact } from "../system/secrets.ts";
import { count, ends, head, oneLine, replacePath } from "../system/text.ts";

export type Step =
  /** Its words. A `piece` is continued by the next one. */
  | { said: string; piece?: boolean }
  /** A tool call: the tool's name, and the command, file or pattern that it was given. One with an `id` may be told again. */
  | { called: string; on?: string; id?: string }
  /** What a call gave. */
  | { got: string }
  | { warned: string };

const SUBJECTS = ["command", "pattern", "query", "url", "file_path", "filePath", "dir_path", "path", "description"];

/** Reads a call's arguments as the one that says most about it. The tools agree well enough on their names. */
export const subjectSchema = z
  .record(z.string(), z.unknown())
  .transform((input) => SUBJECTS.map((name) => input[name]).find((value) => typeof value === "string"))
  .optional()
  .catch(undefined);

export interface Transcribed {
  workspace: { root: string };
  sessionDir: string;
  /** Told each tool call, in a line that is redacted. */
  onAction(action: string): void;
}

const REMEMBERED_CALLS = 32;
const MAX_WORDS = 16_000;
const MAX_CALL_BYTES = 400;
const MAX_RESULT_BYTES = 1200;
const RESULT_LINES = { first: 3, last: 5 };

/** Writes each step to a log. Text is redacted before it is cut, so that no part of a secret stays. */
export class Transcript {
  readonly #log: Log;
  readonly #run: Transcribed;
  /** The start of a line, kept from the log so that the tool's stderr cannot land in the middle of it. */
  #unfinished = "";
  #recentCalls: string[] = [];

  constructor(log: Log, run: Transcribed) {
    this.#log = log;
    this.#run = run;
  }

  add(step: Step): void {
    if ("called" in step) this.#call(step);
    else if ("got" in step) this.#print(step.got.trim() && shorten(this.#tidy(step.got)).replace(/^/gm, "    "));
    else if ("warned" in step) this.#print(`! ${ends(oneLine(redact(step.warned)), MAX_RESULT_BYTES)}`);
    else if (!step.piece) this.#print(opening(redact(step.said).trim()));
    else {
      const text = this.#unfinished + step.said;
      const whole = text.length > MAX_WORDS ? text.length : text.lastIndexOf("\n") + 1;
      this.#log.write(Buffer.from(text.slice(0, whole)));
      this.#unfinished = text.slice(whole);
    }
  }

  close(): void {
    this.#print("");
    this.#log.close();
  }

  #call({ called, on = "", id }: Extract<Step, { called: string }>): void {
    const action = head(oneLine(this.#tidy(`${called} ${on}`)), MAX_CALL_BYTES);
    const key = `${id} ${action}`;
    if (id !== undefined && this.#recentCalls.includes(key)) return;
    this.#recentCalls = [key, ...this.#recentCalls].slice(0, REMEMBERED_CALLS);
    this.#run.onAction(action);
    this.#print(`> ${action}`);
  }

  #print(text: string): void {
    for (const line of [this.#unfinished, text]) if (line) this.#log.write(Buffer.from(`${line}\n`));
    this.#unfinished = "";
  }

  #tidy(text: string): string {
    const { workspace, sessionDir } = this.#run;
    const relative = replacePath(redact(text).replaceAll(`${workspace.root}/`, ""), workspace.root, ".");
    return relative.replaceAll(sessionDir, () => "$CSA_SESSION_DIR").trimEnd();
  }
}

/** Counted in characters, since counting bytes would copy all of a flood. */
function opening(words: string): string {
  return words.length > MAX_WORDS
    ? `${words.slice(0, MAX_WORDS)}\n[${words.length - MAX_WORDS} more characters]`
    : words;
}

function shorten(output: string): string {
  const { first, last } = RESULT_LINES;
  const lines = output.split("\n");
  const hidden = lines.length - first - last;
  const shown =
    hidden > 1 ? [...lines.slice(0, first), `[${count(hidden, "more line")}]`, ...lines.slice(-last)] : lines;
  return ends(shown.join("\n"), MAX_RESULT_BYTES);
}
