import { awaitedCluster } from "../../session/kinds/batch.ts";
import { newId } from "../../session/open.ts";
import { findSession } from "../../session/record.ts";
import { digest } from "../../system/digest.ts";
import { oneLine, some } from "../../system/text.ts";
import { changedPaths } from "../../workspace/objects.ts";
import { worthKeeping } from "../batch/earlier.ts";
import type { Planned, ReadTask } from "../batch/tasks.ts";
import type { Venue } from "../batch/venue.ts";
import type { OrderOf } from "../order.ts";
import { findFleet } from "./fleet.ts";
import { canFollow, follow } from "./follow.ts";
import { submit } from "./submit.ts";

export async function onCluster(order: OrderOf<"batch">, tasks: ReadTask[], plan?: Planned): Promise<Venue> {
  const fleet = await findFleet(order, tasks);
  order.notes.push(...fleet.notes);
  const { request, config } = order;
  const terms = digest([
    tasks.map(({ key, dependsOn }) => [key, dependsOn]),
    config.run.gate,
    request.scope,
    request.review,
  ]);
  return {
    has: (earlier) => canFollow(earlier) && awaitedCluster(earlier)?.terms === terms,
    async start({ head, headTree, branch, tree }) {
      const uncommitted = await changedPaths(order.repository, headTree, tree);
      if (uncommitted.length > 0)
        order.notes.push(
          `The batch starts from HEAD, without your uncommitted work in ${some(uncommitted.map(oneLine), 5)}.`,
        );
      return { head, branch, tree: headTree, commit: async () => head };
    },
    // Each task's id is fixed now, which is what ties a worker's signature to that task.
    prepare: (opening) => ({
      ...opening,
      sessions: Object.fromEntries(tasks.map(({ key }) => [key, idAfter(opening.sessions[key])])),
    }),
    async run(turn) {
      if (!turn.record.session.batch?.awaited) await submit(turn, { ...fleet, terms }, tasks, plan);
      return follow(turn);
    },
  };
}

/** An id whose session never arrived is kept, since its work may yet be found on the remote. */
function idAfter(earlier: string | undefined): string {
  return earlier && (!findSession(earlier) || worthKeeping(earlier)) ? earlier : newId();
}
