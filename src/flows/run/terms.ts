// What an order asks of the agent, once its parent and the dispatch before it are taken into account.
import { chooseAuthors, requireCosts } from "../../agents/choose.ts";
import type { Scope } from "../../contracts/packet/types.ts";
import type { Preview } from "../../contracts/request.ts";
import type { Task } from "../../contracts/task.ts";
import { UserError } from "../../system/errors.ts";
import { findProjects } from "../../workspace/find-projects.ts";
import { installCommand } from "../../workspace/setup-plan.ts";
import type { Order } from "./order.ts";

type Terms = Omit<Task, "start">;

export function termsOf({ request, packet, config, repository, parent, earlier }: Order): Terms {
  const stillReadOnly = earlier?.readOnly && packet.scope.allow.length === 0;
  const tools = chooseAuthors(request, config, repository.root, (earlier ?? parent)?.tools);
  requireCosts(tools, config, repository.root);
  return {
    scope: earlier ? followUpScope(earlier.scope, packet.scope) : packet.scope,
    inheritedScopes: parent ? [parent.scope, ...parent.inheritedScopes] : [],
    doneWhen: earlier && packet.doneWhen.length === 0 ? earlier.doneWhen : packet.doneWhen,
    readOnly: Boolean(request.readOnly || parent?.readOnly || stillReadOnly),
    review: Boolean(request.review || earlier?.review),
    land: Boolean(request.land || parent),
    tools,
    config,
  };
}

export function preview(order: Order): Preview {
  const { request, packet, config, repository } = order;
  const notes = [...order.notes];
  if (order.earlier) notes.push("The session keeps its scope and DONE WHEN, unless this follow-up states its own.");
  let terms: Terms | undefined;
  try {
    terms = termsOf(order);
  } catch (error) {
    // A packet can be tried out where no agent is installed, but a tool or tier that was named has to exist.
    if (!(error instanceof UserError) || request.tool || request.tier) throw error;
    notes.push(error.message);
  }
  return {
    readings: packet.readings,
    read_only: terms?.readOnly ?? Boolean(request.readOnly),
    gate: order.parent ? [] : config.run.gate,
    setup: config.run.setup ?? findProjects(repository.root, repository.folder).map(installCommand),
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
