import type { Preview } from "../contracts/request.ts";
import { head, oneLine } from "../system/text.ts";
import { lines, table } from "./print.ts";

/** What `--dry-run` prints. */
export function describePreview({ readings, read_only, gate, setup, tools, notes }: Preview): string {
  const sections = { scope: "Scope", done_when: "DONE WHEN" };
  const rows = readings.map(({ section, as, text, meaning }) => [
    sections[section],
    as,
    `${head(oneLine(text), 200)}  ->  ${oneLine(meaning)}`,
  ]);
  const has = (...kinds: string[]): boolean => readings.some(({ as }) => kinds.includes(as));
  return (
    table(rows) +
    lines([
      ...(read_only
        ? ["Read-only: no file may change."]
        : has("allow")
          ? []
          : ["No allow list: any path that is not forbidden may change."]),
      ...(has("command") || gate.length > 0 ? [] : ["No command checks this work."]),
      ...gate.map((command) => `Gate: ${oneLine(command)}`),
      ...setup.map((command) => `Setup: ${oneLine(command)}`),
      ...(tools.length > 0 ? [`Tool: ${tools.join(", then ")}`] : []),
      ...notes,
      "Nothing was started.",
    ])
  );
}
