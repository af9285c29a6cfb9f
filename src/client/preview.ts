import type { Preview } from "../contracts/request.ts";
import { head, lines, oneLine, table } from "../system/text.ts";

/** What `--dry-run` prints. */
export function describePreview({ readings, read_only, gate, setup, tools, notes, tasks }: Preview): string {
  const ending = lines([
    ...gate.map((command) => `Gate: ${oneLine(command)}`),
    ...setup.map((command) => `Setup: ${oneLine(command)}`),
    ...(tools.length > 0 ? [`Tool: ${tools.join(", then ")}`] : []),
    ...notes,
    "Nothing was started.",
  ]);
  if (tasks) return lines(tasks.map(describeTask)) + ending;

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
    ]) +
    ending
  );
}

/** Nothing is cut here, since this is where a plan's commands can be read in full. */
function describeTask({ line, readings, tools }: NonNullable<Preview["tasks"]>[number]): string {
  const read = readings.map(({ as, text }) => `${as}: ${oneLine(text)}`);
  return `${line}  [${[tools[0], ...read].filter(Boolean).join("; ")}]`;
}
