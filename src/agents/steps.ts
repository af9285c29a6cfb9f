// What an agent does, in one form for every tool, and as a transcript for people. It decides nothing.
import * as z from "zod";
import type { Log } from "../system/output.ts";
import { redact } from "../system/secrets.ts";
import { count, ends, head, oneLine, replacePath } from "../system/text.ts";

export type Step =
  /** Its words. A `piece` is continued by the next one. */
  | { said: string; piece?: boolean }
  /** A tool call: the tool's name, and the command, file or pattern that it was given. */
  | { called: string; on?: string }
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

const MAX_CALL_BYTES = 400;
const MAX_RESULT_BYTES = 1200;
const RESULT_LINES = { first: 3, last: 5 };

/** Writes each step to the log, and tells of each call. Text is redacted before it is cut, so no part of a secret stays. */
export function transcriber(log: Log, workspace: string, onAction: (action: string) => void): (step: Step) => void {
  const tidy = (text: string): string => replacePath(redact(text).replaceAll(`${workspace}/`, ""), workspace, ".");
  let midLine = false;
  const print = (text: string): void => {
    log.write(Buffer.from(`${midLine ? "\n" : ""}${text}\n`));
    midLine = false;
  };
  return (step) => {
    if ("called" in step) {
      const action = head(oneLine(tidy(`${step.called} ${step.on ?? ""}`)), MAX_CALL_BYTES);
      onAction(action);
      print(`> ${action}`);
    } else if ("got" in step) {
      if (step.got.trim()) print(shorten(tidy(step.got).trimEnd()).replace(/^/gm, "    "));
    } else if ("warned" in step) print(`! ${ends(oneLine(redact(step.warned)), MAX_RESULT_BYTES)}`);
    else if (!step.piece) print(step.said.trim());
    else if (step.said) {
      log.write(Buffer.from(step.said));
      midLine = !step.said.endsWith("\n");
    }
  };
}

function shorten(output: string): string {
  const { first, last } = RESULT_LINES;
  const lines = output.split("\n");
  const hidden = lines.length - first - last;
  const shown =
    hidden > 1 ? [...lines.slice(0, first), `[${count(hidden, "more line")}]`, ...lines.slice(-last)] : lines;
  return ends(shown.join("\n"), MAX_RESULT_BYTES);
}
