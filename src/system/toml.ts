import toml from "@iarna/toml";
import { messageOf } from "./errors.ts";
import { head, normalizeSaved, printable } from "./text.ts";

export type Parsed<T> = { ok: true; value: T } | { ok: false; problem: string };

export function parseToml(text: string): Parsed<Record<string, unknown>> {
  try {
    // The library rejects a byte-order mark, and CRLF after a comment.
    return { ok: true, value: toml.parse(normalizeSaved(text)) };
  } catch (error) {
    // Its message quotes the source, raw control characters included.
    return { ok: false, problem: head(printable(messageOf(error)).trim(), 600) };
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
