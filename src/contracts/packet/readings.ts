import type { Criterion, Reading } from "./types.ts";

export const JUDGED = "a reviewer judges it";

export function readingOf(criterion: Criterion): Reading {
  return { section: "done_when", text: criterion.text, as: criterion.kind, meaning: meaningOf(criterion) };
}

function meaningOf(criterion: Criterion): string {
  if (criterion.kind === "prose") return JUDGED;
  if (criterion.kind === "command") return `runs \`${criterion.command}\` and expects exit ${criterion.exitCode}`;
  if (criterion.kind === "file") {
    if (criterion.expect === "contains") return `${criterion.path} must contain "${criterion.content}"`;
    return `${criterion.path} must ${criterion.expect === "absent" ? "not " : ""}exist`;
  }
  const wanted = [
    ...(criterion.statuses ? [`status ${criterion.statuses.join(" or ")}`] : []),
    ...(criterion.tables ?? []).map((table) => `[${table}]`),
  ];
  return `the report must have ${wanted.join(", ") || "this attempt's nonce"}`;
}
