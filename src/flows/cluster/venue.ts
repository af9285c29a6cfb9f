import { newId } from "../../session/open.ts";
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
  const shape = (list: Pick<ReadTask, "key" | "dependsOn">[] = []): string =>
    digest(list.map(({ key, dependsOn }) => [key, dependsOn]));
  return {
    has: (earlier) => canFollow(earlier) && shape(earlier?.tasks) === shape(tasks),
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
      sessions: Object.fromEntries(tasks.map(({ key }) => [key, worthKeeping(opening.sessions[key])?.id ?? newId()])),
    }),
    async run(turn) {
      if (!turn.record.session.batch?.awaited) await submit(turn, fleet, tasks, plan);
      return follow(turn);
    },
  };
}
