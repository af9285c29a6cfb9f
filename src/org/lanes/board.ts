// The board shows who is at work. It decides nothing, so a lane that finds its row gone just writes it again. Pure.
import { oneLine, lines as textOf } from "../../system/text.ts";
import { bare, cellsOf, fenced, isRule, linesOf } from "./page.ts";

export const BOARD = "handover/board.md";

const TABLE = ["| Role | Session | Task | Files | Status |", "| --- | --- | --- | --- | --- |"];

export const EMPTY_BOARD = textOf(["# Board", "", "One row for each lane that is at work now.", "", ...TABLE]);

export type Row = Record<"role" | "session" | "task" | "files" | "status", string>;

/** The board with this lane's row set, or cleared. Other lines, and columns that people have added, stay as they are. */
export function withRow(board: string, id: string, row?: Row): string {
  const lines = linesOf(board);
  const inCode = fenced(lines);
  const header = lines.findIndex(
    (line, index) => !inCode[index] && cellsOf(line).map(bare).includes("session") && isRule(lines[index + 1]),
  );
  if (header < 0) return row ? withRow(textOf([...closed(lines, inCode), ...TABLE]), id, row) : board;

  const columns = cellsOf(lines[header] ?? "").map(bare);
  const isOwn = (line: string, index: number): boolean =>
    index > header && line.includes("|") && bare(cellsOf(line)[columns.indexOf("session")]) === id.toLowerCase();
  const own = lines.findIndex(isOwn);
  const others = lines.filter((line, index) => !isOwn(line, index));
  if (!row) return own < 0 ? board : textOf(others);

  const before = cellsOf(lines[own] ?? "");
  const cells = columns.map((name, index) =>
    Object.hasOwn(row, name) ? asCell(row[name as keyof Row]) : (before[index] ?? ""),
  );
  const end = others.findIndex((line, index) => index > header && !line.includes("|"));
  return textOf(others.toSpliced(own >= 0 ? own : end >= 0 ? end : others.length, 0, `| ${cells.join(" | ")} |`));
}

/** Ready for a table to follow. */
function closed(lines: string[], inCode: boolean[]): string[] {
  const opening = lines[inCode.lastIndexOf(false) + 1] ?? "";
  return [...lines, ...(/`{3,}|~{3,}/.exec(opening) ?? []), ""];
}

function asCell(text: string): string {
  return oneLine(text).replace(/[\\|<]|(?<=\])\(/g, "\\$&") || "-";
}
