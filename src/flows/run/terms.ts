// What an order asks of the agent, once its parent and the dispatch before it are taken into account.

import { chooseAuthors, requireCosts } from "../../agents/choose.ts";
import type { Packet, Scope } from "../../contracts/packet/types.ts";
import type { Preview } from "../../contracts/request.ts";
import { UserError } from "../../system/errors.ts";
import { findProjects } from "../../workspace/find-projects.ts";
import { installCommand } from "../../workspace/setup-plan.ts";
import { bareTerms, type Terms } from "../admit.ts";
import type { OrderOf } from "../order.ts";
import { bindRole, roleReadings } from "../org/bind.ts";

export function termsOf(order: OrderOf<"run">, packet: Packet): Terms {
  const { request, config, repository, asker } = order;
  const [bare, earlier] = [bareTerms(order), order.named?.task];
  const stillReadOnly = earlier?.readOnly && packet.scope.allow.length === 0;
  // A session that came from another machine has no tools of this one.
  const inherited = earlier?.tools ?? order.tools ?? asker?.task.tools;
  const tools = chooseAuthors(request, config, repository.root, inherited?.length ? inherited : undefined);
  requireCosts(tools, config, repository.root);
  return {
    ...bare,
    // A batch's task keeps its place in the batch, and the batch's bounds, until it has landed.
    ...(earlier?.batch && !order.named?.landed && { batch: earlier.batch, inheritedScopes: earlier.inheritedScopes }),
    scope: earlier ? followUpScope(earlier.scope, packet.scope) : packet.scope,
    doneWhen: earlier && packet.doneWhen.length === 0 ? earlier.doneWhen : packet.doneWhen,
    readOnly: Boolean(request.readOnly || bare.readOnly || stillReadOnly),
    review: Boolean(request.review || earlier?.review),
    land: Boolean(request.land || asker),
    tools,
  };
}

export function preview(order: OrderOf<"run">, packet: Packet): Preview {
  const { request, config, repository } = order;
  const notes = [...order.notes];
  if (order.named) notes.push("The session keeps its scope and DONE WHEN, unless this follow-up states its own.");
  let terms: Terms | undefined;
  try {
    terms = bindRole(order, "run", termsOf(order, packet));
  } catch (error) {
    // A packet can be tried out where no agent is installed, but a tool or tier that was named has to exist.
    if (!(error instanceof UserError) || request.tool || request.tier) throw error;
    notes.push(error.message);
  }
  return {
    readings: [...packet.readings, ...roleReadings(order)],
    read_only: terms?.readOnly ?? Boolean(request.readOnly),
    gate: order.asker ? [] : config.run.gate,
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
