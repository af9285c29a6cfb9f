import { stripVTControlCharacters } from "node:util";

/** Without anything that could drive a terminal or reorder what it shows. Line feeds and tabs stay. */
export function printable(text: string): string {
  return stripVTControlCharacters(text.toWellFormed())
    .replace(/\r\n?|[\u2028\u2029]/g, "\n")
    .replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "");
}

/** Printable and on one line, so that it cannot pose as a line of ours. */
export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

/** The same text however an editor saved it: no byte-order mark, LF line ends. */
export function normalizeSaved(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

const ELLIPSIS = "…";

/** The start of the text in at most this many bytes, never cut inside a character. */
export function head(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const kept = Buffer.from(text).subarray(0, Math.max(0, bytes - Buffer.byteLength(ELLIPSIS)));
  return kept.toString().replace(/\uFFFD+$/, "") + ELLIPSIS;
}

/** Both ends of the text in at most this many bytes: output tends to name its subject first and its failure last. */
export function ends(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const start = head(text, Math.floor(bytes / 3));
  const whole = Buffer.from(text);
  const end = whole.subarray(whole.length - Math.max(0, bytes - Buffer.byteLength(start)));
  return start + end.toString().replace(/^\uFFFD+/, "");
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** The first few items, and how many were left out. */
export function some(items: readonly string[], most = 10): string {
  const rest = items.length - most;
  return items.slice(0, most).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** One word for `sh`, whatever it holds. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The text with one absolute folder put for another, wherever a path starts with it. */
export function replacePath(text: string, from: string, to: string): string {
  const escaped = from.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return text.replace(new RegExp(`(?<![\\w./~$}-])${escaped}(?![\\w.-])`, "g"), () => to);
}

export function lines(rows: readonly string[]): string {
  return rows.map((row) => `${row}\n`).join("");
}

/** Rows with their columns lined up. */
export function table(rows: readonly string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return lines(
    rows.map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    ),
  );
}
