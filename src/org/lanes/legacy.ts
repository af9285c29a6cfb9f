// Before claims were folders, they were rows of `handover/locks.md`. The two must never be in use at once.
import { UserError } from "../../system/errors.ts";
import { count, head, oneLine } from "../../system/text.ts";
import { bare, cellsOf, isRule, linesOf, openPage } from "./page.ts";

export const LEGACY_LOCKS = "handover/locks.md";

const PLACEHOLDER = /^([\s:—–-]*|\(?(none|empty|n\/a|no (active |live )?(locks|claims))\)?)$/;
const OVER = /^(done|released|completed?)$/;
const LISTED_LANE = /^\s*[-*].*\b[a-z]+-[0-9a-f]{4}\b/;

export function requireNoLiveRows(root: string): void {
  const rows = liveRows(openPage(root, LEGACY_LOCKS).text ?? "");
  if (rows.length === 0) return;
  throw new UserError(
    `${LEGACY_LOCKS} has ${count(rows.length, "live row")}, such as: ${head(oneLine(rows[0] ?? ""), 200)}`,
    "Finish or release those lanes, remove their rows, and run `csa lane init`.",
    1,
  );
}

/** In doubt a row is live. */
export function liveRows(text: string): string[] {
  const lines = linesOf(text.replace(/<!--.*?(-->|$)/gs, ""));
  return lines.filter((line, index) => {
    if (!line.includes("|")) return LISTED_LANE.test(line);
    const cells = cellsOf(line).map(bare);
    const isHeader = isRule(lines[index + 1]) && !isRule(lines[index - 1]);
    const status = cells.slice(2);
    return !isHeader && !cells.every((cell) => PLACEHOLDER.test(cell)) && !status.some((cell) => OVER.test(cell));
  });
}
