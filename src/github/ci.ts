// Check runs, commit statuses and workflow runs, as one list.
import { printable } from "../system/text.ts";
import type { CiReports } from "./schemas.ts";

export interface CiCheck {
  name: string;
  /** `stuck` is neither a pass nor a fault of the code: it was cancelled, say, or waits for a maintainer's consent. */
  state: "passed" | "failed" | "pending" | "stuck";
  /** GitHub's word for how it ended. */
  ending: string;
  url: string;
  output: string;
  /** Its job in GitHub Actions, which has a log. */
  job?: number;
}

const LOG_LINES = 150;

export function ciChecks({ runs, statuses, workflows }: CiReports): CiCheck[] {
  const jobs = standing(runs).map((run) => ({
    ...checkOf(run),
    output: [run.output.title, run.output.summary, run.output.text].filter(Boolean).join("\n"),
    job: run.app?.slug === "github-actions" ? run.id : undefined,
  }));
  // A workflow can have no job to show for it: they are yet to be made, its file is invalid, or it was cancelled first.
  const jobless = standing(workflows)
    .map(checkOf)
    .filter(({ state }) => state !== "passed" && !(state === "failed" && jobs.some((job) => job.state === state)));
  const posted = statuses.map(({ context, state, target_url, description }) => ({
    ...check(context, state, target_url),
    output: description,
  }));
  return [...jobs, ...posted, ...jobless];
}

export function ciState(checks: readonly CiCheck[]): "passed" | "failed" | "pending" | "none" {
  if (checks.some(({ state }) => state === "failed")) return "failed";
  if (checks.some(({ state }) => state !== "passed")) return "pending";
  return checks.length > 0 ? "passed" : "none";
}

/** The lines up to the last error. What follows that is the job cleaning up. */
export function logExcerpt(log: string): string {
  const lines = log.trimEnd().split("\n");
  const end = lines.findLastIndex((line) => line.includes("##[error]")) + 1 || lines.length;
  const kept = lines.slice(Math.max(0, end - LOG_LINES), end);
  return printable(kept.map((line) => line.replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /, "").trimEnd()).join("\n"));
}

type Run = CiReports["workflows"][number];

/** Only a cancelled run gives way to a later one of its name, since two workflows may each have a job called "test". */
function standing<T extends Run>(runs: T[]): T[] {
  return runs.filter(
    (run) => run.conclusion !== "cancelled" || !runs.some(({ id, name }) => id > run.id && name === run.name),
  );
}

function checkOf({ name, status, conclusion, html_url }: Run): CiCheck {
  return check(name, status === "completed" ? conclusion : "pending", html_url);
}

function check(name: string, ending: string, url: string): CiCheck {
  return { name, state: stateOf(ending), ending, url, output: "" };
}

function stateOf(ending: string): CiCheck["state"] {
  if (["success", "neutral", "skipped"].includes(ending)) return "passed";
  if (["failure", "error", "timed_out", "startup_failure"].includes(ending)) return "failed";
  return ending === "pending" ? "pending" : "stuck";
}
