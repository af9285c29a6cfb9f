// `csa batch`: a graph of tasks, each an ordinary run, stacked as one commit each.

import { readBatch } from "../../contracts/batch/read.ts";
import { MAX_SECONDS } from "../../contracts/limits.ts";
import type { Admitted, Preview } from "../../contracts/request.ts";
import type { Batch } from "../../session/kinds/batch.ts";
import { isDiscarded } from "../../session/session.ts";
import { UserError } from "../../system/errors.ts";
import { shellWord } from "../../system/text.ts";
import { admit, bareTerms, look, type Terms } from "../admit.ts";
import { type OrderOf, packetOf } from "../order.ts";
import { requireBatchStarter } from "../org/appoint.ts";
import { bindBatch } from "../org/bind.ts";
import { begin } from "../start.ts";
import { openingState } from "./earlier.ts";
import { previewBatch } from "./preview.ts";
import { type Planned, readTasks } from "./tasks.ts";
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
  const again = commandOf(order, plan);
  let earlier: Batch | undefined;
  let underWay = false;
  return admit(order, {
    kind: "batch",
    key: ["batch", repository.root, asker?.id, request.file ?? tasks.map(({ name }) => name)],
    title: plan ? `The tasks of plan ${plan.session}` : `Batch ${request.file?.split("/").at(-1) ?? tasks[0]?.name}`,
    text: request.text,
    terms,
    sameness: [tasks.map(({ key }) => key), terms.scope, terms.doneWhen, request.review, request.cluster],
    async begin(id, before) {
      earlier = request.fresh || (before && isDiscarded(before)) ? undefined : before?.batch;
      underWay = venue.has(earlier);
      if (before && underWay) return { start: before.task.start };
      return begin(repository, { id, seen: await venue.start(view), origin: asker?.task.start.origin });
    },
    body(turn) {
      const { record } = turn;
      if (!underWay)
        record.append({
          type: "tasks_listed",
          again,
          ...venue.prepare(openingState(tasks, record.session.task, earlier)),
        });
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
  const { file = "-", scope = [], doneWhen = [], budget } = request;
  const named = {
    tool: request.tool,
    tier: request.tier,
    model: request.model,
    role: request.role,
    budget,
    remote: request.remote,
    queue: request.queue,
  };
  const switches = {
    "read-only": request.readOnly,
    review: request.review,
    land: request.land,
    cluster: request.cluster,
    "no-sandbox": request.unconfined,
  };
  const words = [
    ...(plan ? ["implement", plan.session, ...(plan.remarks ? [plan.remarks] : [])] : ["batch", file]),
    ...scope.flatMap((glob) => ["--scope", glob]),
    ...doneWhen.flatMap((text) => ["--done-when", text]),
    ...Object.entries(named).flatMap(([name, value]) => (value ? [`--${name}`, `${value}`] : [])),
    ...Object.entries(switches).flatMap(([name, on]) => (on ? [`--${name}`] : [])),
  ];
  return `csa ${words.map(shellWord).join(" ")}`;
}
