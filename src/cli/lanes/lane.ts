import * as lanes from "../../flows/lanes/lanes.ts";
import type { Coverage } from "../../flows/lanes/review.ts";
import { MAX_HANDOVER_LINES } from "../../org/lanes/handover.ts";
import { PROTOCOL } from "../../org/lanes/init.ts";
import type { LanesJson } from "../../org/lanes/status.ts";
import { count, head, lines, oneLine, some, table } from "../../system/text.ts";
import { dispatch, type OptionsOf } from "../dispatch.ts";
import { workingFolder } from "../options.ts";
import { type Common, type ExitCode, printAdvice, printAnswer } from "../print.ts";
import { stopSignal } from "./stop.ts";

interface Own extends Common {
  as: string;
  force?: boolean;
}

const RECEIPTS: Record<Coverage, string> = {
  exact: "The review's receipt covers it.",
  carried_over: "The review's receipt carries over, but the checks ran before the branch moved.",
  none: "No review of this lane has approved it as it is. For a receipt, run `csa check --commit HEAD`.",
};

export async function init(_args: string[], options: Common): Promise<ExitCode> {
  const { written, roles } = await lanes.init(workingFolder(options));
  printAnswer(options, { written }, () => lines(written));
  if (roles === 0) printAdvice("Each lane needs a role. Add [roles.NAME] to csa.toml, and run this again.");
  else if (written.length > 0) printAdvice(`Lanes are on. Commit handover/, and point each agent to ${PROTOCOL}.`);
  else printAdvice("Lanes are on, and nothing has changed.");
  return 0;
}

export async function start([name = ""]: string[], options: Common & { task: string }): Promise<ExitCode> {
  const started = await lanes.start(workingFolder(options), { role: name, task: options.task });
  const { lane: id, role, read, unread_signals: unread } = started;
  printAnswer(options, started, () => `${id}\n`);
  if (unread > 0) printAdvice(`The role has ${count(unread, "unread signal")}: csa signal inbox ${role}`);
  printAdvice(`Read ${read.join(", ")}. Before you edit a file: csa lane claim --as ${id} PATH`);
  return 0;
}

export async function claim(typed: string[], options: Own): Promise<ExitCode> {
  const claimed = await lanes.claim(workingFolder(options), options.as, typed);
  printAnswer(options, { lane: options.as, claimed }, () => lines(claimed.map(oneLine)));
  return 0;
}

export async function review(_args: string[], { as, ...options }: Own & OptionsOf<"check">): Promise<ExitCode> {
  const code = await lanes.review(workingFolder(options), as, ({ files, doneWhen, admitted }) => {
    const conditions = [...new Set([...doneWhen, ...(options.doneWhen ?? [])])];
    return dispatch("check", { ...options, files, lane: as, doneWhen: conditions }, admitted);
  });
  if (code !== 1)
    printAdvice(`The claims of ${as} are awaiting review. Commit only once the person in charge has approved.`);
  return code;
}

export async function commit(_args: string[], options: Own & { message: string[] }): Promise<ExitCode> {
  const how = { message: options.message.join("\n\n"), force: options.force, signal: stopSignal(), tell: printAdvice };
  const made = await lanes.commit(workingFolder(options), options.as, how);
  const said = `Committed ${made.commit.slice(0, 10)}: ${some(made.files.map(oneLine))}. ${RECEIPTS[made.receipt]}`;
  printAnswer(options, { lane: options.as, ...made }, () => lines([said, `Next: csa lane done --as ${options.as}`]));
  return 0;
}

export async function done(_args: string[], options: Own & { note?: string }): Promise<ExitCode> {
  const finished = await lanes.done(workingFolder(options), options.as, options);
  const { lane, released, handover, archived, archive } = finished;
  const moved = `It was over ${MAX_HANDOVER_LINES} lines, so its last ${archived} are now in ${archive}.`;
  printAnswer(options, finished, () =>
    lines([
      `${lane} is done, and has released its role and ${count(released.length, "claim")}.`,
      `The handover is ${handover}.${archived > 0 ? ` ${moved}` : ""}`,
    ]),
  );
  return 0;
}

export async function status(_args: string[], options: Common): Promise<ExitCode> {
  const found = await lanes.status(workingFolder(options));
  printAnswer(options, found, () => describeStatus(found));
  if (found.claims.some(({ stale }) => stale))
    printAdvice("If a stale claim's holder is gone, a person can run: csa lane release LANE_OR_PATH --force");
  return 0;
}

export async function release(typed: string[], options: Partial<Own>): Promise<ExitCode> {
  const released = await lanes.release(workingFolder(options), typed, { id: options.as, force: options.force });
  printAnswer(options, { released }, () => lines(released.map(oneLine)));
  return 0;
}

function describeStatus({ enabled, claims }: LanesJson): string {
  if (!enabled) return "Lanes are off. `csa lane init` turns them on.\n";
  if (claims.length === 0) return "No lane is at work.\n";
  const rows = claims.map(({ lane, role, paths, status, since, task, stale_reason }) => {
    const state = [status, stale_reason && `STALE: ${stale_reason}`].filter(Boolean).join(", ");
    const cells = [lane, role, paths.join(", "), state, since.replace(/:\d\d\.\d+Z$/, "Z"), task && head(task, 60)];
    return cells.map((cell) => oneLine(cell ?? "") || "?");
  });
  const byLane = rows.toSorted(([one = ""], [other = ""]) => one.localeCompare(other));
  return table([["LANE", "ROLE", "CLAIM", "STATUS", "SINCE", "TASK"], ...byLane]);
}
