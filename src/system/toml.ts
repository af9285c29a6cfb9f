import toml from "@iarna/toml";
import { messageOf } from "./errors.ts";
import { head, normalizeSaved, printable } from "./text.ts";

export type Parsed<T> = { ok: true; value: T } | { ok: false; problem: string };

/** Mistakes whose cause the library's message does not name. */
const CAUSES: [sign: RegExp, cause: string][] = [
  [/^.{0,4}\0/s, "It seems to be UTF-16; save it as UTF-8. "],
  [/^[\w.-]+ ?= ?\[? ?[“”‘’]/m, "A value is in curly quotes; use straight ones. "],
  [/^[\w.-]+ ?=? ?\u00a0/m, "It has a non-breaking space; use a plain one. "],
  [/^\s*```/, "It is wrapped in a Markdown fence; leave that out. "],
  [/^\s*[^\s#=[][^\n=]*\n/, "Its first line is no TOML; start a title with #. "],
];

export function parseToml(text: string): Parsed<Record<string, unknown>> {
  try {
    // The library rejects a byte-order mark, and CRLF after a comment.
    return { ok: true, value: toml.parse(normalizeSaved(text)) };
  } catch (error) {
    // Its message quotes the source, raw control characters included.
    const cause = CAUSES.find(([sign]) => sign.test(text))?.[1] ?? "";
    return { ok: false, problem: cause + head(printable(messageOf(error)).trim(), 600) };
  }
}

export function formatToml(tables: Record<string, unknown>): string {
  return toml.stringify(JSON.parse(JSON.stringify(tables, writable)));
}

/** The library writes control characters and tiny floats in forms that it cannot read back. */
function writable(_key: string, value: unknown): unknown {
  if (typeof value === "string") return printable(value);
  if (typeof value === "number") return Number(value.toFixed(6));
  return value;
}
