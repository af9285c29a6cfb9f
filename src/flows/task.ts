// From a request to a task: everything that can be wrong with it is found here, before anything starts.
import fs from "node:fs";
import path from "node:path";
import { chooseAuthors } from "../agents/choose.ts";
import { requireKnownTools } from "../agents/tools.ts";
import type { Config } from "../contracts/config.ts";
import { readPacket } from "../contracts/packet/read.ts";
import type { Packet, Scope } from "../contracts/packet/types.ts";
import { readConfig } from "../contracts/read-config.ts";
import type { Preview, RunRequest } from "../contracts/request.ts";
import type { Task } from "../contracts/task.ts";
import { UserError } from "../system/errors.ts";
import { findProgram } from "../system/programs.ts";
import { planSetup } from "../workspace/ecosystems.ts";
import { projectPrograms } from "../workspace/environment.ts";
import type { Repository } from "../workspace/repository.ts";

export type Terms = Omit<Task, "start">;

export interface Relatives {
  /** The task of the agent that asks. */
  parent?: Task;
  /** The task that a follow-up follows. */
  earlier?: Task;
}

const CARRY_ON = "Carry on from where the work stopped.";

/** `root` is the checkout whose files the packet speaks of. */
export function packetOf(request: RunRequest, root: string): Packet {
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

export function configOf(request: RunRequest, root: string, parent?: Task): Config {
  const config = parent?.config ?? readConfig(root);
  requireKnownTools(config);
  if (parent && request.unconfined && config.sandbox.enabled) {
    throw new UserError("An agent cannot loosen confinement.", "Leave out --no-sandbox.");
  }
  const { attempts = config.run.attempts, timeout = config.run.timeout } = request;
  const sandbox = { ...config.sandbox, enabled: config.sandbox.enabled && !request.unconfined };
  return { ...config, run: { ...config.run, attempts, timeout }, sandbox };
}

export function termsOf(
  request: RunRequest,
  packet: Packet,
  config: Config,
  root: string,
  { parent, earlier }: Relatives,
): Terms {
  const stillReadOnly = earlier?.readOnly && packet.scope.allow.length === 0;
  return {
    scope: earlier ? followUpScope(earlier.scope, packet.scope) : packet.scope,
    inheritedScopes: parent ? [parent.scope, ...parent.inheritedScopes] : [],
    doneWhen: earlier && packet.doneWhen.length === 0 ? earlier.doneWhen : packet.doneWhen,
    readOnly: Boolean(request.readOnly || parent?.readOnly || stillReadOnly),
    review: Boolean(request.review || earlier?.review),
    land: Boolean(request.land || parent),
    tools: chooseAuthors(request, config, root, (earlier ?? parent)?.tools),
    config,
  };
}

export function notesOn(request: RunRequest, config: Config): string[] {
  const ignored = request.tier !== undefined && Object.keys(config.tiers).length === 0;
  return ignored ? ["--tier is ignored, as no tiers are configured."] : [];
}

export function preview(
  request: RunRequest,
  packet: Packet,
  config: Config,
  repository: Repository,
  relatives: Relatives,
): Preview {
  const notes = notesOn(request, config);
  if (relatives.earlier) notes.push("The session keeps its scope and DONE WHEN, unless this follow-up states its own.");
  let terms: Terms | undefined;
  try {
    terms = termsOf(request, packet, config, repository.root, relatives);
  } catch (error) {
    // A packet can be tried out where no agent is installed, but a tool or tier that was named has to exist.
    if (!(error instanceof UserError) || request.tool || request.tier) throw error;
    notes.push(error.message);
  }
  return {
    readings: packet.readings,
    read_only: terms?.readOnly ?? Boolean(request.readOnly),
    gate: relatives.parent ? [] : config.run.gate,
    setup: planSetup(repository.root, repository.folder, config.run.setup).install,
    tools: terms?.tools.map(({ tool }) => tool) ?? [],
    notes,
  };
}

/** Only an allow list replaces the paths, so that a remark about scope never widens it. */
function followUpScope(earlier: Scope, stated: Scope): Scope {
  if (stated.allow.length > 0) return stated;
  const prose = stated.prose.length > 0 ? stated.prose : earlier.prose;
  return { allow: earlier.allow, forbid: [...earlier.forbid, ...stated.forbid], prose };
}
