// The role in which a request runs. Who asked is the supervisor's own knowledge, so no agent can claim authority.
import type { Config } from "../../contracts/config.ts";
import type { DispatchRequest, RequestOf } from "../../contracts/request.ts";
import type { TaskRole } from "../../contracts/task.ts";
import { requireAuthority, requireBatchRight } from "../../org/authority.ts";
import { officeOf } from "../../org/office.ts";
import { ignoredTier, requireSoundRegistry } from "../../org/problems.ts";
import { type Role, requireRole, superiorOf } from "../../org/registry.ts";
import { UserError } from "../../system/errors.ts";
import type { Order, OrderOf } from "../order.ts";

/** The kinds whose agent is the employee of a packet. */
const EMPLOYS = ["run", "plan", "implement"];

/** The kinds whose `--tool` names the agent that has the role. */
const TAKES_TOOL = ["run", "plan", "review", "debate"];

/** The order with its role and that role's tool. Refuses a dispatch that the asker has no authority for. */
export function appoint<Request extends DispatchRequest>(order: Order<Request>): Order<Request> {
  const { request, config, asker, repository } = order;
  const { roles } = config;
  requireSoundRegistry(roles);
  const role = chosenRole(order);
  const from = asker?.task.role && requireRole(roles, asker.task.role.name);
  if (from) requireAuthority(roles, from, role, mayWrite(order));
  const office = (): string => officeOf(repository);
  if (role) {
    const superior = superiorOf(roles, role)?.name ?? from?.name;
    return withTool({ ...order, role: { name: role.name, office: office(), superior } }, role, from);
  }
  if (!from || !EMPLOYS.includes(request.kind)) return order;
  return { ...order, role: { name: from.name, office: office(), helper: true } };
}

/** A batch in a role is that role's dispatch, also where its tasks come from a plan that the role's agent wrote. */
export function appointTask(batch: Order, request: RequestOf<"run">): OrderOf<"run"> {
  const task = appoint({ ...batch, request, named: undefined, role: undefined, notes: [] });
  const { roles } = batch.config;
  if (batch.role && task.role && task.role.name !== batch.role.name)
    requireAuthority(roles, requireRole(roles, batch.role.name), requireRole(roles, task.role.name), true);
  return task;
}

/** A person may start a batch, unless in a role that may not. */
export function requireBatchStarter({ config, asker, role }: Order): void {
  if (asker || role) requireBatchRight(config.roles, (asker ? asker.task.role : role)?.name);
}

/** Agents take instructions from a role's files, so a change to them calls a reviewer. */
export function guardRoleFiles(config: Config): Config {
  if (Object.keys(config.roles).length === 0) return config;
  return {
    ...config,
    review: { ...config.review, sensitive: [...config.review.sensitive, "roles/", "handover/roles/"] },
  };
}

/** The one that was asked for, or else that of the session being followed up, or of the batch or the like above it. */
function chosenRole({ request, config, named, host, asker }: Order): Role | undefined {
  const asked = request.role === undefined ? undefined : requireRole(config.roles, request.role);
  if (!EMPLOYS.includes(request.kind)) return asked;
  const held = (role?: TaskRole): Role | undefined =>
    role && !role.helper ? requireRole(config.roles, role.name) : undefined;
  const kept = held(named?.task.role);
  if (asked && kept && asked.name !== kept.name) {
    throw new UserError(
      `Session ${named?.id} has the role ${kept.name}, and a follow-up keeps its role.`,
      `Leave out --role, or dispatch a new task to ${asked.name}.`,
    );
  }
  const above = host?.turn.record.session;
  return asked ?? kept ?? (named || above?.id === asker?.id ? undefined : held(above?.task.role));
}

function mayWrite({ request, asker, named }: Order): boolean {
  if (asker?.task.readOnly) return false;
  // A session's findings go back to its own author, in its own role.
  if (request.kind === "review") return request.fix === true && !named;
  return request.kind === "implement" || (request.kind === "run" && !request.readOnly && !named?.task.readOnly);
}

/** A flag wins, and a follow-up keeps its tool. The tool of the asker's role is that role's alone. */
function withTool<Request extends DispatchRequest>(order: Order<Request>, role: Role, from?: Role): Order<Request> {
  const { request, config, named } = order;
  const followsUp = named !== undefined && request.kind === "run";
  if (!TAKES_TOOL.includes(request.kind) || followsUp || request.tool || request.tier) return order;
  const { tool, tier } = role;
  const notes = [...order.notes, ...ignoredTier(config, role)];
  if (tool || tier) return { ...order, notes, request: { ...request, tool, tier } };
  if (!EMPLOYS.includes(request.kind) || !(from?.tool || from?.tier)) return order;
  return { ...order, request: { ...request, tool: config.run.tool } };
}
