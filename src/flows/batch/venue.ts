import type { Decision } from "../../contracts/decision.ts";
import { drive } from "../../graph/drive.ts";
import type { Decided } from "../../session/events.ts";
import { type Batch, topOf } from "../../session/kinds/batch.ts";
import type { Turn } from "../../session/turn.ts";
import type { View } from "../../workspace/caller.ts";
import { Host } from "../host.ts";
import type { OrderOf } from "../order.ts";
import { type Seen, seenIn } from "../start.ts";
import { conclude } from "./conclude.ts";
import { localCrew } from "./crew.ts";
import { type Planned, type ReadTask, requireRunnable } from "./tasks.ts";

/** Where a batch's tasks run: in its own supervisor, or on a cluster. */
export interface Venue {
  /** Whether it is still at work on this run of the batch, which need only be taken up again. */
  has(earlier: Batch | undefined): boolean;
  start(view: View): Promise<Seen>;
  prepare(opening: Omit<Batch, "again">): Omit<Batch, "again">;
  run(turn: Turn): Promise<Decided>;
}

export function here(order: OrderOf<"batch">, tasks: ReadTask[], plan?: Planned): Venue {
  requireRunnable(tasks);
  return {
    has: () => false,
    start: async (view) => seenIn(view),
    prepare: (opening) => opening,
    async run(turn) {
      const { start, config, signal } = turn.site;
      const batch = turn.record.session.batch as Batch;
      const { jobs, attempts } = config.run;
      const results = batch.tasks.flatMap(({ name, decision }): [string, Decision][] =>
        decision ? [[name, decision]] : [],
      );
      // Twice the agents, so that the next tasks are at work while the last ones are being checked.
      const most = { tasks: 2 * jobs, checks: jobs };
      const host = new Host(turn, order);
      try {
        await drive(
          { graph: batch.tasks, tip: topOf(batch, start), results, attempts, most },
          localCrew(host, tasks, plan),
        );
      } catch (error) {
        if (!signal.aborted) throw error;
      } finally {
        await host.dismiss();
      }
      return conclude(turn, order.caller);
    },
  };
}
