// `csa batch --cluster`: pushes what the workers need, and starts the workflow.
import { pack } from "../../cluster/parcel.ts";
import type { Run, Standing } from "../../cluster/protocol.ts";
import { clientFor } from "../../cluster/temporal.ts";
import { secondsOf } from "../../contracts/duration.ts";
import { type Batch, topOf } from "../../session/kinds/batch.ts";
import { findSession, Recorder } from "../../session/record.ts";
import type { Session } from "../../session/session.ts";
import { type Turn, withClaim } from "../../session/turn.ts";
import { holdsFor, worthKeeping } from "../batch/earlier.ts";
import { hasChangeFor } from "../batch/outcome.ts";
import type { Planned, ReadTask } from "../batch/tasks.ts";
import { postOf, salvage } from "./accept.ts";
import { type Post, packAccount } from "./account.ts";
import type { Fleet } from "./fleet.ts";
import { writeSpec } from "./write-spec.ts";

/** Temporal warns of a history at 10,240 events, and ends it at 51,200. Winding down takes up to 12,000. */
const MOST_EVENTS = 30_000;

/** A failure at the head of the line has all of these checked again. */
const WIDEST = 64;

export async function submit(
  turn: Turn,
  { terms, ...fleet }: Fleet & { terms: string },
  tasks: ReadTask[],
  plan?: Planned,
): Promise<void> {
  const { record, site } = turn;
  const { run: settings, cluster } = site.config;
  const post = postOf(turn, fleet.url);
  const { remote, key } = post;
  // An earlier run may have ended unheard. A session that is here stays, as the manager may have gone on with it.
  if (record.session.batch?.submissions) await salvage(turn, post, (id) => !findSession(id));
  const batch = record.session.batch as Batch;
  const content = { ...(await writeSpec(post, record.session, tasks, plan)), at: record.session.turnAt };

  const tip = topOf(batch, site.start);
  const places = new Map(tasks.map(({ name }, index) => [name, index]));
  const standings: Run["tasks"] = [];
  for (const [index, task] of tasks.entries()) {
    const after = task.dependsOn.map((name) => places.get(name) ?? 0);
    const state = batch.tasks[index];
    const behind = state?.behind?.map((name) => places.get(name) ?? 0);
    const standing = state?.done ? { change: false } : await standingOf(post, task, record.session, tip.commit);
    standings.push({ after, behind, decision: state?.decision ?? undefined, ...standing });
  }
  const code = [site.start.head, tip.commit, ...standings.flatMap(({ account }) => account ?? [])];
  const spec = await pack(remote, { label: `spec/${site.session}`, content, code, key });
  const run: Run = {
    batch: site.session,
    spec,
    tasks: standings,
    ended: standings.flatMap(({ decision }, index) => (decision ? [index] : [])),
    tip,
    attempts: settings.attempts,
    width: Math.min(fleet.jobs, WIDEST),
    budget: settings.budget,
    spent: 0,
    deadline: Date.now() + (secondsOf(settings.deadline) ?? 0) * 1000,
    lostAfter: cluster.lost_after,
    mostEvents: MOST_EVENTS,
  };
  const { address, namespace } = fleet.server;
  const workflowId = `csa-batch-${site.session}-${spec.slice(0, 10)}`;
  record.append({ type: "submitted", cluster: { address, namespace, url: fleet.url, workflowId, terms } });
  const client = clientFor(fleet.server);
  try {
    // An earlier run that never heard of its end must not work beside this one.
    const earlier = batch.submissions?.at(-1);
    if (earlier)
      await client.workflow
        .getHandle(earlier.workflowId)
        .cancel()
        .catch(() => {});
    await remote.send(spec);
    await client.workflow.start("batch", { args: [run], workflowId, taskQueue: fleet.taskQueue });
  } catch (error) {
    record.append({ type: "returned" });
    throw error;
  } finally {
    await client.connection.close();
  }
}

/** What an earlier run, here or on a cluster, has left of the task. */
async function standingOf(post: Post, task: ReadTask, whole: Session, tip: string): Promise<Standing> {
  const id = whole.batch?.sessions[task.key];
  if (!id || !worthKeeping(id)) return {};
  return withClaim(id, async () => {
    const record = new Recorder(id);
    const { session } = record;
    const posted = await packAccount(post, session);
    record.append({ type: "exported", posted });
    const change = holdsFor(task, session, whole.task) ? await hasChangeFor(post.repository, session, tip) : undefined;
    return { account: posted.parcel, change };
  });
}
