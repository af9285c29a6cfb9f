// What the scorecard counts of each attempt. Marks hold no text, and outlast their session: `clean` removes mostly what
// was approved, so the sessions that are left would give a wrong picture.
import fs from "node:fs";
import path from "node:path";
import type { Decision } from "../contracts/decision.ts";
import { readText } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { statePath } from "../system/state.ts";
import type { Recorded } from "./events.ts";
import { attemptsOf, objections, wasTested } from "./retell.ts";

export interface Mark {
  tool: string;
  model: string | null;
  seconds: number;
  cost?: number;
  /** The reason codes that told against its claim of success. Absent if no such claim was measured. */
  objections?: string[];
  decision?: Decision;
}

export interface Marked {
  root: string;
  createdAt: string;
  marks: Mark[];
}

const VERSION = 1;

export function marksOf(events: readonly Recorded[]): Mark[] {
  const attempts = attemptsOf(events);
  return attempts.map((attempt) => {
    // The record of a supervisor that died does not say when.
    const { tool, startedAt, endedAt = startedAt } = attempt;
    return {
      tool,
      // A tool that fails early never gets to name its model.
      model: attempt.model ?? attempts.find((other) => other.tool === tool && other.model)?.model ?? null,
      seconds: (Date.parse(endedAt) - Date.parse(startedAt)) / 1000,
      cost: attempt.usage.cost_usd,
      objections: wasTested(attempt) ? [...new Set(objections(attempt).map(({ code }) => code))] : undefined,
      decision: attempt.ruling?.decision,
    };
  });
}

export function keepMarks({ root, createdAt, marks }: Marked): void {
  if (marks.length === 0) return;
  fs.mkdirSync(path.dirname(keptFile()), { recursive: true });
  // The line feed comes first, so that a line which was cut short spoils no other.
  fs.appendFileSync(keptFile(), `\n${JSON.stringify({ version: VERSION, root, createdAt, marks })}`);
}

export function keptMarks(): Marked[] {
  const lines = (readText(keptFile()) ?? "").split("\n").map(parseJson) as (Marked & { version: number })[];
  return lines.filter((line) => line?.version === VERSION);
}

function keptFile(): string {
  return statePath("scorecards", "cleaned.jsonl");
}
