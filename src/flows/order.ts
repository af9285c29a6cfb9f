import fs from "node:fs";
import path from "node:path";
import { requireKnownTools } from "../agents/tools.ts";
import type { Choice, Config } from "../contracts/config.ts";
import { readPacket } from "../contracts/packet/read.ts";
import type { Packet } from "../contracts/packet/types.ts";
import { readConfig } from "../contracts/read-config.ts";
import type { DispatchRequest, RequestOf } from "../contracts/request.ts";
import type { TaskRole } from "../contracts/task.ts";
import type { Budget } from "../session/budget.ts";
import { hasNoWork } from "../session/kinds/pull-request.ts";
import { findSession, readSession } from "../session/record.ts";
import type { Session } from "../session/session.ts";
import { UserError } from "../system/errors.ts";
import { isWithin } from "../system/files.ts";
import { findProgram } from "../system/programs.ts";
import { type Caller, userCaller } from "../workspace/caller.ts";
import { projectPrograms } from "../workspace/environment.ts";
import { workspacesFolder } from "../workspace/pool.ts";
import { openRepository, type Repository, reopenRepository } from "../workspace/repository.ts";
import type { Asker, Dispatch, Host } from "./host.ts";
import { appoint, guardRoleFiles } from "./org/appoint.ts";

/** A request, with the repository and config that it refers to. */
export interface Order<Request extends DispatchRequest = DispatchRequest> {
  request: Request;
  repository: Repository;
  caller: Caller;
  /** With the flags applied. */
  config: Config;
  /** The session that the request names. */
  named?: Session;
  host?: Host;
  asker?: Asker;
  /** What it spends from besides its own, where there is no host to have one. */
  budget?: Budget;
  role?: TaskRole;
  /** The planner's, for the tasks of its plan that name none. */
  tools?: Choice[];
  dispatch: Dispatch;
  notes: string[];
}

export type OrderOf<Kind extends DispatchRequest["kind"]> = Order<RequestOf<Kind>>;

export async function readOrder<Request extends DispatchRequest>(
  request: Request,
  { host, dispatch }: Pick<Order, "host" | "dispatch">,
): Promise<Order<Request>> {
  const asker = host?.asker;
  const named = "session" in request && request.session ? readSession(request.session) : undefined;
  if (named?.kind === "pr") throw hasNoWork(named);
  if (named && askerOf(named) !== asker?.id) {
    throw new UserError(
      `Session ${named.id} belongs to another caller.`,
      "Only whoever dispatched a session can follow it up, or have it judged.",
    );
  }
  const repository =
    host?.turn.site.repository ?? (await (named ? reopenRepository(named) : openRepository(request.cwd)));
  if (isWithin(workspacesFolder(), repository.root)) {
    throw new UserError(
      "This is one of csa's own workspaces.",
      "An agent delegates with the `csa` on the PATH that it was given.",
    );
  }
  const caller = host?.caller ?? userCaller(repository);
  const config = configOf(request, repository.root, host?.turn.site.config);
  const ignoresTier = request.tier !== undefined && Object.keys(config.tiers).length === 0;
  const notes = ignoresTier ? ["--tier is ignored, as no tiers are configured."] : [];
  return appoint({ request, repository, caller, config, named, host, asker, dispatch, notes });
}

/** The text as a packet about the caller's files, with what the request's flags add to it. */
export function packetOf({ request, caller: { root } }: Order, text: string): Packet {
  const { scope = [], doneWhen = [], file }: Partial<RequestOf<"run">> = { ...request, kind: "run" };
  return readPacket(
    { text, file, scope, doneWhen },
    {
      root,
      isProgram: (name) => findProgram(name, projectPrograms(root)) !== undefined,
      isPath: (name) => fs.existsSync(path.join(root, name)),
    },
  );
}

/** The session of the agent that asked for this one. A batch in between is on its tasks' own layer. */
function askerOf({ parent, depth }: Session): string | undefined {
  if (depth === 1 || !parent) return undefined;
  const above = findSession(parent);
  return above?.depth === depth ? askerOf(above) : parent;
}

function configOf(request: DispatchRequest, root: string, hosts?: Config): Config {
  const config = hosts ?? guardRoleFiles(readConfig(root));
  requireKnownTools(config);
  if (hosts && request.unconfined && config.sandbox.enabled) {
    throw new UserError("An agent cannot loosen confinement.", "Leave out --no-sandbox.");
  }
  const { run } = config;
  const { timeout = run.timeout, budget = run.budget, deadline = run.deadline } = request;
  const attempts = ("attempts" in request && request.attempts) || run.attempts;
  const sandbox = { ...config.sandbox, enabled: config.sandbox.enabled && !request.unconfined };
  return { ...config, run: { ...run, attempts, timeout, budget, deadline }, sandbox };
}
