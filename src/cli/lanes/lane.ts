import { readConfig } from "../../contracts/read-config.ts";
import type { Roles } from "../../contracts/roles.ts";
import { BOARD } from "../../org/lanes/board.ts";
import { type Committed, commitLane } from "../../org/lanes/commit.ts";
import { withStaged } from "../../org/lanes/edits.ts";
import { handoverOf, MAX_HANDOVER_LINES } from "../../org/lanes/handover.ts";
import { charterOf, initLanes, PROTOCOL } from "../../org/lanes/init.ts";
import { claimFor, startLane } from "../../org/lanes/join.ts";
import { enterLanes, lanesAreOn, requireLane, setStatus } from "../../org/lanes/lane.ts";
import { finishLane, releaseClaims } from "../../org/lanes/leave.ts";
import { noteReview } from "../../org/lanes/review.ts";
import { type LanesJson, laneStatus } from "../../org/lanes/status.ts";
import { officeOf } from "../../org/office.ts";
import { requireSoundRegistry } from "../../org/problems.ts";
import { requireRole } from "../../org/registry.ts";
import { countUnread } from "../../org/signals.ts";
import { UserError } from "../../system/errors.ts";
import { lstat } from "../../system/files.ts";
import { count, head, oneLine, some } from "../../system/text.ts";
import { changedPaths } from "../../workspace/objects.ts";
import { openRepository, type Repository } from "../../workspace/repository.ts";
import { dispatch, type OptionsOf } from "../dispatch.ts";
import { workingFolder } from "../options.ts";
import { type Common, type ExitCode, lines, printAdvice, printAnswer, table } from "../print.ts";
import { stopSignal } from "./stop.ts";

interface Own extends Common {
  as: string;
  force?: boolean;
}

const RECEIPTS: Record<Committed["receipt"], string> = {
  exact: "The review's receipt covers it.",
  carried_over: "The review's receipt carries over, but the checks ran before the branch moved.",
  none: "No review of this lane has approved it as it is. For a receipt, run `csa check --commit HEAD`.",
};

export async function init(_args: string[], options: Common): Promise<ExitCode> {
  const { root } = await openRepository(workingFolder(options));
  const { roles } = readConfig(root);
  const written = initLanes(root, roles);
  printAnswer(options, { written }, () => lines(written));
  const hasRoles = Object.keys(roles).length > 0;
  if (!hasRoles) printAdvice("Each lane needs a role. Add [roles.NAME] to csa.toml, and run this again.");
  else if (written.length > 0) printAdvice(`Lanes are on. Commit handover/, and point each agent to ${PROTOCOL}.`);
  else printAdvice("Lanes are on, and nothing has changed.");
  return 0;
}

export async function start([name = ""]: string[], options: Common & { task: string }): Promise<ExitCode> {
  const repository = await enter(options);
  const { root } = repository;
  const { id, role, task } = await startLane(root, rolesAt(root), { role: name, task: options.task });
  const read = [charterOf(role), `roles/${role}/`, BOARD, handoverOf(role)].filter((page) => lstat(`${root}/${page}`));
  const unread = countUnread(officeOf(repository), role);
  printAnswer(options, { lane: id, role, task, read, unread_signals: unread }, () => `${id}\n`);
  if (unread > 0) printAdvice(`The role has ${count(unread, "unread signal")}: csa signal inbox ${role}`);
  printAdvice(`Read ${read.join(", ")}. Before you edit a file: csa lane claim --as ${id} PATH`);
  return 0;
}

export async function claim(typed: string[], options: Own): Promise<ExitCode> {
  const repository = await enter(options);
  const claimed = await claimFor(repository, rolesAt(repository.root), options.as, typed);
  printAnswer(options, { lane: options.as, claimed }, () => lines(claimed.map(oneLine)));
  return 0;
}

export async function review(_args: string[], { as, ...options }: Own & OptionsOf<"check">): Promise<ExitCode> {
  const repository = await enter(options);
  const { root } = repository;
  const lane = requireLane(root, as);
  const sent = await withStaged(repository, { claims: lane.claims, name: `review-${process.pid}` }, (staged) => staged);
  const files = await changedPaths(repository, sent.head, sent.tree);
  if (files.length === 0)
    throw new UserError(`No file that ${as} has claimed is changed.`, "Claim each file that you edit.");
  const doneWhen = [...new Set([...requireRole(rolesAt(root), lane.role).done_when, ...(options.doneWhen ?? [])])];
  const code = await dispatch("check", { ...options, files, lane: as, doneWhen }, async (session) => {
    await noteReview(repository, lane, session, sent);
    await setStatus(root, as, "awaiting-review");
  });
  if (code === 1) await setStatus(root, as, "editing");
  else printAdvice(`The claims of ${as} are awaiting review. Commit only once the person in charge has approved.`);
  return code;
}

export async function commit(_args: string[], options: Own & { message: string[] }): Promise<ExitCode> {
  const message = options.message.join("\n\n");
  if (message.trim() === "") throw new UserError("The commit message is empty.", "Say what the change does, with -m.");
  const repository = await enter(options);
  const how = {
    roles: rolesAt(repository.root),
    message,
    force: options.force,
    signal: stopSignal(),
    tell: printAdvice,
  };
  const made = await commitLane(repository, options.as, how);
  const said = `Committed ${made.commit.slice(0, 10)}: ${some(made.files.map(oneLine))}. ${RECEIPTS[made.receipt]}`;
  printAnswer(options, { lane: options.as, ...made }, () => lines([said, `Next: csa lane done --as ${options.as}`]));
  return 0;
}

export async function done(_args: string[], options: Own & { note?: string }): Promise<ExitCode> {
  const finished = await finishLane(await enter(options), options.as, options);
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
  const { root } = await openRepository(workingFolder(options));
  if (lanesAreOn(root)) await enterLanes(root);
  const found = laneStatus(root);
  printAnswer(options, found, () => describeStatus(found));
  if (found.claims.some(({ stale }) => stale))
    printAdvice("If a stale claim's holder is gone, a person can run: csa lane release LANE_OR_PATH --force");
  return 0;
}

export async function release(typed: string[], options: Partial<Own>): Promise<ExitCode> {
  const { as: id, force } = options;
  if (typed.length === 0 && id === undefined)
    throw new UserError("Nothing was named.", "Give paths or a lane's id, or --as ID for all of a lane's own claims.");
  const released = await releaseClaims(await enter(options), typed, { id, force });
  printAnswer(options, { released }, () => lines(released.map(oneLine)));
  return 0;
}

async function enter(options: Common): Promise<Repository> {
  const repository = await openRepository(workingFolder(options));
  await enterLanes(repository.root);
  return repository;
}

function rolesAt(root: string): Roles {
  const { roles } = readConfig(root);
  requireSoundRegistry(roles);
  return roles;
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
