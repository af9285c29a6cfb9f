import fs from "node:fs";
import path from "node:path";
import { requireKnownTools } from "../../agents/tools.ts";
import type { Config } from "../../contracts/config.ts";
import { readPacket } from "../../contracts/packet/read.ts";
import type { Packet } from "../../contracts/packet/types.ts";
import { readConfig } from "../../contracts/read-config.ts";
import type { RunRequest } from "../../contracts/request.ts";
import type { Task } from "../../contracts/task.ts";
import { CARRY_ON } from "../../session/prompts.ts";
import { readSession } from "../../session/record.ts";
import { UserError } from "../../system/errors.ts";
import { isWithin } from "../../system/files.ts";
import { findProgram } from "../../system/programs.ts";
import { type Caller, userCaller } from "../../workspace/caller.ts";
import { projectPrograms } from "../../workspace/environment.ts";
import { workspacesFolder } from "../../workspace/pool.ts";
import { openRepository, type Repository, reopenRepository } from "../../workspace/repository.ts";
import type { Parent } from "./children.ts";

/** A request, with the repository, packet and config that it refers to. */
export interface Order {
  request: RunRequest;
  repository: Repository;
  caller: Caller;
  packet: Packet;
  /** With the flags applied. */
  config: Config;
  /** The task of the agent that asks. */
  parent?: Task;
  /** The task that a follow-up follows. */
  earlier?: Task;
  notes: string[];
}

export async function readOrder(request: RunRequest, parent?: Parent): Promise<Order> {
  const followed = request.session === undefined ? undefined : readSession(request.session);
  if (followed && followed.parent !== (parent?.id ?? null)) {
    throw new UserError(
      `Session ${followed.id} belongs to another caller.`,
      "Only whoever dispatched a session can follow it up.",
    );
  }
  const repository =
    parent?.site.repository ?? (await (followed ? reopenRepository(followed) : openRepository(request.cwd)));
  if (isWithin(workspacesFolder(), repository.root)) {
    throw new UserError(
      "This is one of csa's own workspaces.",
      "An agent delegates with the `csa` on the PATH that it was given.",
    );
  }
  const caller = parent?.caller ?? userCaller(repository);
  const config = configOf(request, repository.root, parent?.task);
  const ignoresTier = request.tier !== undefined && Object.keys(config.tiers).length === 0;
  const notes = ignoresTier ? ["--tier is ignored, as no tiers are configured."] : [];
  const packet = packetOf(request, caller.root);
  return { request, repository, caller, packet, config, notes, parent: parent?.task, earlier: followed?.task };
}

/** `root` is the checkout whose files the packet speaks of. */
function packetOf(request: RunRequest, root: string): Packet {
  const { scope, doneWhen, file } = request;
  const text = request.text ?? (request.session ? CARRY_ON : "");
  return readPacket(
    { text, file, scope, doneWhen },
    {
      root,
      isProgram: (name) => findProgram(name, projectPrograms(root)) !== undefined,
      isPath: (name) => fs.existsSync(path.join(root, name)),
    },
  );
}

function configOf(request: RunRequest, root: string, parent?: Task): Config {
  const config = parent?.config ?? readConfig(root);
  requireKnownTools(config);
  if (parent && request.unconfined && config.sandbox.enabled) {
    throw new UserError("An agent cannot loosen confinement.", "Leave out --no-sandbox.");
  }
  const { run } = config;
  const { attempts = run.attempts, timeout = run.timeout, budget = run.budget, deadline = run.deadline } = request;
  const sandbox = { ...config.sandbox, enabled: config.sandbox.enabled && !request.unconfined };
  return { ...config, run: { ...run, attempts, timeout, budget, deadline }, sandbox };
}
