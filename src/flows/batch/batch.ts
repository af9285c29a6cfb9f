// `csa batch`: a graph of tasks, each an ordinary run, stacked as one commit each.

import { readBatch } from "../../contracts/batch/read.ts";
import { MAX_SECONDS } from "../../contracts/limits.ts";
import type { Admitted, Preview } from "../../contracts/request.ts";
import { drive } from "../../graph/drive.ts";
import type { Batch } from "../../session/batch.ts";
import type { Decided } from "../../session/events.ts";
import { isDiscarded } from "../../session/session.ts";
import type { Turn } from "../../session/turn.ts";
import { shellWord } from "../../system/text.ts";
import { admit, bareTerms, look, type Terms } from "../admit.ts";
import { Host } from "../host.ts";
import { type OrderOf, packetOf } from "../order.ts";
import { requireBatchStarter } from "../org/appoint.ts";
import { begin, seenIn } from "../start.ts";
import { conclude } from "./conclude.ts";
import { localCrew } from "./crew.ts";
import { openingState } from "./earlier.ts";
import { previewBatch } from "./preview.ts";
import { type Planned, type ReadTask, readTasks, termsOfTask } from "./tasks.ts";

export async function batch(order: OrderOf<"batch">, plan?: Planned): Promise<Admitted | Preview> {
  const { request, repository, asker } = order;
  const tasks = readTasks(order, readBatch(request.text, request.file));
  const terms = termsOfBatch(order, plan);
  requireBatchStarter(order);
  if (request.dryRun) return previewBatch(order, tasks);
  for (const task of tasks) termsOfTask(task);

  const view = await look(order);
  const again = commandOf(order, plan);
  let earlier: Batch | undefined;
  return admit(order, {
    kind: "batch",
    key: ["batch", repository.root, asker?.id, request.file ?? tasks.map(({ name }) => name)],
    title: plan ? `The tasks of plan ${plan.session}` : `Batch ${request.file?.split("/").at(-1) ?? tasks[0]?.name}`,
    text: request.text,
    terms,
    sameness: [tasks.map(({ key }) => key), terms.doneWhen],
    begin: (id, before) => {
      earlier = request.fresh || (before && isDiscarded(before)) ? undefined : before?.batch;
      return begin(repository, { id, seen: seenIn(view), origin: asker?.task.start.origin });
    },
    body: (turn) => {
      turn.record.append({ type: "tasks_listed", again, ...openingState(tasks, view.tree, earlier) });
      return runTasks(turn, order, tasks, plan);
    },
  });
}

async function runTasks(turn: Turn, order: OrderOf<"batch">, tasks: ReadTask[], plan?: Planned): Promise<Decided> {
  const { start, config, signal } = turn.site;
  const { tasks: states, stack } = turn.record.session.batch as Batch;
  const { commit, tree } = stack.at(-1)?.evidence.work ?? { commit: start.base, tree: start.baseTree };
  const { jobs, attempts } = config.run;
  const host = new Host(turn, order);
  try {
    const results = states.flatMap(({ name, decision }) =>
      decision ? [[name, decision] as [string, typeof decision]] : [],
    );
    // Twice the agents, so that the next tasks are at work while the last ones are being checked.
    const most = { tasks: 2 * jobs, checks: jobs };
    await drive({ graph: tasks, tip: { commit, tree }, results, attempts, most }, localCrew(host, tasks, plan));
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await host.dismiss();
  }
  return conclude(turn, order.caller);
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
  const named = { tool: request.tool, tier: request.tier, model: request.model, role: request.role, budget };
  const switches = {
    "read-only": request.readOnly,
    review: request.review,
    land: request.land,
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
