// `csa run`: admits a packet or a follow-up, and sees it through to a decision.
import fs from "node:fs";
import type { Admitted, Preview, RunRequest } from "../../contracts/request.ts";
import type { Decided } from "../../session/events.ts";
import { newId, recordDispatch } from "../../session/open.ts";
import { SESSION_LOCK, wishFile } from "../../session/paths.ts";
import { readSession } from "../../session/record.ts";
import { claim, type Turn, takeTurn } from "../../session/turn.ts";
import { write } from "../../system/files.ts";
import { keepHeadroom } from "../../system/headroom.ts";
import { lock } from "../../system/lock.ts";
import { findSandbox } from "../../system/sandbox/find.ts";
import type { Caller, View } from "../../workspace/caller.ts";
import { withView } from "../../workspace/move.ts";
import { requireIdentity } from "../../workspace/repository.ts";
import { joinOrLead } from "../join.ts";
import { landApproved } from "../land/land.ts";
import { milestones, shutdown, supervise } from "../supervise.ts";
import type { Parent } from "./children.ts";
import { readOrder } from "./order.ts";
import { begin } from "./start.ts";
import { preview, termsOf } from "./terms.ts";
import { work } from "./work.ts";

/** Returns once the session's record exists. The session goes on in this process. */
export async function dispatch(request: RunRequest, parent?: Parent): Promise<Admitted | Preview> {
  const order = await readOrder(request, parent);
  if (request.dryRun) return preview(order);
  const { repository, caller, packet, notes } = order;
  const terms = termsOf(order);
  keepHeadroom();
  const [view, sandbox] = await Promise.all([
    withView(caller, (seen) => seen),
    parent?.site.sandbox ?? findSandbox(terms.config.sandbox.enabled),
  ]);
  await requireIdentity(repository);

  const id = request.session ?? newId();
  const { gate, setup, copy, check_network } = terms.config.run;
  const standards = [gate, setup, copy, check_network, terms.config.review];
  const asked = [request.session, packet.text, terms.readOnly, terms.review, terms.tools, sandbox.name, standards];
  const same = await joinOrLead([...asked, caller.root, view.head, view.branch, view.tree], id);
  if (typeof same === "string") {
    if (request.land) write(wishFile(same, "land"), "");
    return { session: same, joined: true, notes };
  }

  const locks = [same];
  try {
    locks.push(await (request.session ? claim(id) : lock([SESSION_LOCK + id])));
    const earlier = request.session ? readSession(id) : undefined;
    const { start, carried } = await begin(repository, { id, view, origin: parent?.task.start.origin }, earlier);
    const record = recordDispatch(
      {
        id,
        parent: parent?.id ?? null,
        depth: (parent?.depth ?? 0) + 1,
        root: repository.root,
        folder: repository.folder,
      },
      { task: { ...terms, start }, carried, confinement: sandbox.name },
      packet.text,
    );
    for (const note of notes) record.append({ type: "noted", note });

    const body = (turn: Turn): Promise<Decided> => workAndLand(turn, caller, view).finally(same);
    const setting = { repository, sandbox, signal: parent?.signal ?? shutdown.signal, budget: parent?.budget };
    const finished = takeTurn(record, setting, parent ? (turn) => parent.waitFor(turn, body) : body);
    supervise(finished, locks);
    parent?.track(finished);
    return { session: id, joined: false, notes };
  } catch (error) {
    for (const release of locks) release();
    throw error;
  }
}

async function workAndLand(turn: Turn, caller: Caller, before: View): Promise<Decided> {
  const ruling: Decided = { ...(await work(turn, dispatch)), by: "runner" };
  milestones.emit("worked");
  if (turn.site.sandbox.name === "none" && caller.repository) await noteOutsideEdits(turn, caller, before);
  if (ruling.decision !== "approve") return ruling;
  turn.record.append({ type: "approved", ruling });
  const { id, task } = turn.record.session;
  return task.land || fs.existsSync(wishFile(id, "land")) ? landApproved(turn, caller, { sameBranch: true }) : ruling;
}

/** Nothing keeps an unconfined agent in its workspace, and nothing checks what it does outside. */
async function noteOutsideEdits({ record }: Turn, caller: Caller, before: View): Promise<void> {
  const now = await withView(caller, (seen) => seen);
  if (now.tree === before.tree && now.branch === before.branch) return;
  record.append({
    type: "noted",
    note: "Your checkout changed during this unconfined run. If you did not expect that, see `git status`.",
  });
}
