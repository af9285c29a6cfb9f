// A batch's tasks as sessions in the batch's own supervisor.
import type { Decision } from "../../contracts/decision.ts";
import type { Layer, Tip } from "../../contracts/evidence.ts";
import type { Crew, Worked } from "../../graph/drive.ts";
import type { Batch } from "../../session/kinds/batch.ts";
import { readSession } from "../../session/record.ts";
import type { Session } from "../../session/session.ts";
import { AgentSlot } from "../../session/slot.ts";
import { keep } from "../../workspace/objects.ts";
import type { Host } from "../host.ts";
import { ownLayer, type Stacked, stackerAt } from "../land/stacker.ts";
import { holdsFor, worthKeeping } from "./earlier.ts";
import { hasChangeFor, troubleOf, withdraw } from "./outcome.ts";
import { startTask } from "./start-task.ts";
import type { Planned, ReadTask } from "./tasks.ts";

type Job = Parameters<Crew<Layer, Stacked>["work"]>[1];

export function localCrew(host: Host, tasks: ReadTask[], plan?: Planned): Crew<Layer, Stacked> {
  const { record, site, budget } = host.turn;
  const byName = new Map(tasks.map((task) => [task.name, task]));
  const batch = (): Batch => record.session.batch as Batch;
  const sessionOf = (name: string): string | undefined => batch().sessions[byName.get(name)?.key ?? ""];
  const done = new Set(batch().tasks.flatMap((task) => (task.done ? task.name : [])));
  const paused = (): boolean => site.signal.aborted || budget.left <= 0;

  async function work(name: string, { tip, attempts, sentBack }: Job): Promise<Worked<Layer>> {
    if (done.has(name)) return { decision: "approve", attempts: 0 };
    const task = byName.get(name) as ReadTask;
    let earlier = worthKeeping(sessionOf(name));
    if (earlier && !sentBack) record.append({ type: "task_started", name, session: earlier.id });
    // The manager may be following it up.
    if (earlier && earlier.state !== "done") earlier = await host.finished(earlier.id);
    if (earlier && holdsFor(task, earlier, record.session.task)) return workedBy(earlier, 0, tip());

    const slot = new AgentSlot(site);
    try {
      await slot.take();
      if (paused() && !earlier) return { decision: null, attempts: 0 };
      const after = task.dependsOn.flatMap((other) => sessionOf(other) ?? []);
      const { scope, inheritedScopes, start } = record.session.task;
      const whole = { id: site.session, scopes: [scope, ...inheritedScopes], start };
      const place = { host, whole, slot, tip: tip(), attempts, earlier, plan, batch: { again: batch().again, after } };
      const { session: id } = await startTask(task, place);
      if (id !== earlier?.id) record.append({ type: "task_started", name, session: id });
      const session = await host.finished(id);
      return await workedBy(session, session.attempts - (earlier?.attempts ?? 0), tip());
    } finally {
      slot.give();
    }
  }

  async function workedBy(session: Session, attempts: number, tip: Tip): Promise<Worked<Layer>> {
    if (!session.approval) return { decision: session.ruling?.decision ?? "escalate", attempts };
    const change = (await hasChangeFor(site.repository, session, tip.commit)) ? ownLayer(session) : undefined;
    return { decision: "approve", attempts, change };
  }

  async function settle(name: string, decision: Decision | null, stacked?: Stacked): Promise<void> {
    const [id, layer] = [sessionOf(name), stacked?.layer];
    const reason = id && decision && decision !== "approve" ? troubleOf(readSession(id)) : undefined;
    record.append({ type: "task_ended", name, decision, reason, layer });
    if (layer) await keep(site.repository, layer.session, "stacked", layer.evidence.work.commit);
  }

  return {
    ...stackerAt(site),
    work,
    settle,
    paused,
    withdraw: (name, reasons) => withdraw(sessionOf(name) as string, reasons),
  };
}
