// What each `csa lane` command does in the checkout at `cwd`.
import path from "node:path";
import { readConfig } from "../../contracts/read-config.ts";
import type { Roles } from "../../contracts/roles.ts";
import { BOARD } from "../../org/lanes/board.ts";
import { handoverOf } from "../../org/lanes/handover.ts";
import { charterOf, initLanes } from "../../org/lanes/init.ts";
import { claimFor, startLane } from "../../org/lanes/join.ts";
import { enterLanes, lanesAreOn, setStatus } from "../../org/lanes/lane.ts";
import { type Finished, finishLane, releaseClaims } from "../../org/lanes/leave.ts";
import { type LanesJson, laneStatus } from "../../org/lanes/status.ts";
import { officeOf } from "../../org/office.ts";
import { requireSoundRegistry } from "../../org/problems.ts";
import { countUnread } from "../../org/signals.ts";
import { UserError } from "../../system/errors.ts";
import { lstat } from "../../system/files.ts";
import { openRepository, type Repository } from "../../workspace/repository.ts";
import { type Committed, type Committing, commitLane } from "./commit.ts";
import { type Submission, submit } from "./review.ts";

interface Started {
  lane: string;
  role: string;
  task: string;
  /** The pages to read first. */
  read: string[];
  unread_signals: number;
}

export async function init(cwd: string): Promise<{ written: string[]; roles: number }> {
  const repository = await openRepository(cwd);
  const roles = rolesOf(repository);
  return { written: initLanes(repository.root, roles), roles: Object.keys(roles).length };
}

export async function start(cwd: string, wish: { role: string; task: string }): Promise<Started> {
  const repository = await enter(cwd);
  const { root } = repository;
  const { id, role, task } = await startLane(root, rolesOf(repository), wish);
  const pages = [charterOf(role), `roles/${role}/`, BOARD, handoverOf(role)];
  const read = pages.filter((page) => lstat(path.join(root, page)));
  return { lane: id, role, task, read, unread_signals: countUnread(officeOf(repository), role) };
}

export async function claim(cwd: string, id: string, typed: string[]): Promise<string[]> {
  const repository = await enter(cwd);
  return claimFor(repository, rolesOf(repository), id, typed);
}

/** `check` runs `csa check`, and returns its exit code. A rejection sends the lane back to editing. */
export async function review<Code extends number>(
  cwd: string,
  id: string,
  check: (submission: Submission) => Promise<Code>,
): Promise<Code> {
  const repository = await enter(cwd);
  const code = await check(await submit(repository, rolesOf(repository), id));
  if (code === 1) await setStatus(repository.root, id, "editing");
  return code;
}

export async function commit(cwd: string, id: string, how: Omit<Committing, "roles">): Promise<Committed> {
  if (how.message.trim() === "")
    throw new UserError("The commit message is empty.", "Say what the change does, with -m.");
  const repository = await enter(cwd);
  return commitLane(repository, id, { ...how, roles: rolesOf(repository) });
}

export async function done(cwd: string, id: string, how: { note?: string; force?: boolean }): Promise<Finished> {
  return finishLane(await enter(cwd), id, how);
}

export async function status(cwd: string): Promise<LanesJson> {
  const { root } = await openRepository(cwd);
  if (lanesAreOn(root)) await enterLanes(root);
  return laneStatus(root);
}

export async function release(cwd: string, typed: string[], who: { id?: string; force?: boolean }): Promise<string[]> {
  if (typed.length === 0 && who.id === undefined)
    throw new UserError("Nothing was named.", "Give paths or a lane's id, or --as ID for all of a lane's own claims.");
  return releaseClaims(await enter(cwd), typed, who);
}

async function enter(cwd: string): Promise<Repository> {
  const repository = await openRepository(cwd);
  await enterLanes(repository.root);
  return repository;
}

function rolesOf({ root }: Repository): Roles {
  const { roles } = readConfig(root);
  requireSoundRegistry(roles);
  return roles;
}
