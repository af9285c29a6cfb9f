import type { Report, Stance } from "./report.ts";

export interface Position {
  verdict: Stance;
  keyPoints: string[];
  argument: string;
}

/** What one debater said in one round. */
export interface Statement extends Position {
  side: "A" | "B";
  round: number;
  tool: string;
  family: string;
}

/** The position in a debater's report, or why it holds none. Prose is never read for a verdict. */
export function readPosition({ result, report, debate }: Report): Position | { problem: string } {
  if (!debate?.verdict) return { problem: "The report has no [debate] verdict." };
  if (result.status !== "success") return { problem: `The report's status is ${result.status}.` };
  return {
    verdict: debate.verdict,
    keyPoints: debate.key_points?.length ? debate.key_points : [result.summary],
    argument: (debate.argument ?? report?.what_was_done ?? "").trim(),
  };
}

/** Where each side stands now. */
export function lastWords(statements: readonly Statement[]): Statement[] {
  return ["A", "B"].flatMap((side) => statements.findLast((statement) => statement.side === side) ?? []);
}
