// `csa batch`: a graph of tasks, each an ordinary run, stacked as one commit each.

import { readBatch } from "../../contracts/batch/read.ts";
import { MAX_SECONDS } from "../../contracts/limits.ts";
import type { Admitted, Preview } from "../../contracts/request.ts";
import type { Batch } from "../../session/kinds/batch.ts";
import type { Session } from "../../session/session.ts";
import { UserError } from "../../system/errors.ts";
import { admit, bareTerms, look, type Terms } from "../admit.ts";
import { commandLine } from "../command-line.ts";
import { type OrderOf, packetOf } from "../order.ts";
import { requireBatchStarter } from "../org/appoint.ts";
import { bindBatch } from "../org/bind.ts";
import { begin } from "../start.ts";
import { lastRun, openingState, worthKeeping } from "./earlier.ts";
import { previewBatch } from "./preview.ts";
import { type Planned, readTasks } from "./tasks.ts";
import { keepTraces, recall } from "./traces.ts";
import { here } from "./venue.ts";

export async function batch(order: OrderOf<"batch">, plan?: Planned): Promise<Admitted | Preview> {
  const { request, repository, asker } = order;
  if ((request.remote || request.queue) && !request.cluster)
    throw new UserError("--remote and --queue are for a batch on a cluster.", "Add --cluster, or leave them out.");
  const tasks = readTasks(order, readBatch(request.text, request.file));
  const terms = bindBatch(order, tasks, termsOfBatch(order, plan));
  requireBatchStarter(order);
  if (request.dryRun) return previewBatch(order, tasks);
  const venue = request.cluster
    ? await (await import("../cluster/venue.ts")).onCluster(order, tasks, plan)
    : here(order, tasks, plan);

  const view = await look(order);
  const key = ["batch", repository.root, asker?.id, request.file ?? tasks.map(({ name }) => name)];
  const earlierIn = (before: Session | undefined): Batch | undefined => (request.fresh ? undefined : lastRun(before));
  return admit(order, {
    kind: "batch",
    key,
    title: plan ? `The tasks of plan ${plan.session}` : `Batch ${request.file?.split("/").at(-1) ?? tasks[0]?.name}`,
    text: request.text,
    terms,
    sameness: [tasks.map((task) => task.key), terms.scope, terms.doneWhen, request.review, request.cluster],
    async begin(id, before) {
      if (before && venue.has(earlierIn(before))) return { start: before.task.start };
      return begin(repository, { id, seen: await venue.start(view), origin: asker?.task.start.origin });
    },
    async body(turn, before) {
      const earlier = earlierIn(before);
      if (venue.has(earlier)) return venue.run(turn);
      const traces = keepTraces(key, request.fresh ? [] : tasks);
      const cleaned = tasks.filter((task) => traces[task.key] && !worthKeeping(earlier?.sessions[task.key]));
      const opening = openingState(tasks, turn.record.session.task, earlier, await recall(turn, cleaned, traces));
      turn.record.append({ type: "tasks_listed", again: commandOf(order, plan), ...venue.prepare(opening) });
      return venue.run(turn);
    },
  });
}

/** `--scope` bounds every task, and `--done-when` is for their work taken together. */
function termsOfBatch(order: OrderOf<"batch">, plan?: Planned): Terms {
  const { request, config, asker } = order;
  const { scope, doneWhen: stated } =
    plan?.bounds ?? packetOf({ ...order, request: { ...request, file: undefined } }, "A batch.");
  // It has no report of its own, and each task's is checked as any run's is.
  const doneWhen = stated.filter(({ kind }) => kind !== "report");
  // The deadline in the config is for one task.
  const run = { ...config.run, deadline: request.deadline ?? MAX_SECONDS };
  return { ...bareTerms(order), scope, doneWhen, land: Boolean(request.land || asker), config: { ...config, run } };
}

function commandOf({ request }: OrderOf<"batch">, plan?: Planned): string {
  const { file = "-", scope, tool, tier, model, role, budget, remote, queue, review, land, cluster } = request;
  const words = plan ? ["implement", plan.session, ...(plan.remarks ? [plan.remarks] : [])] : ["batch", file];
  const valued = { scope, "done-when": request.doneWhen, tool, tier, model, role, budget, remote, queue };
  const switches = { "read-only": request.readOnly, review, land, cluster, "no-sandbox": request.unconfined };
  return commandLine(words, { ...valued, ...switches });
}
