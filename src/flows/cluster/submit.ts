// `csa batch --cluster`: pushes what the workers need, and starts the workflow.
import { pack } from "../../cluster/parcel.ts";
import type { Run, Standing } from "../../cluster/protocol.ts";
import { clientFor } from "../../cluster/temporal.ts";
import { secondsOf } from "../../contracts/duration.ts";
import { type Batch, topOf } from "../../session/batch.ts";
import { Recorder } from "../../session/record.ts";
import type { Session } from "../../session/session.ts";
import { type Turn, withClaim } from "../../session/turn.ts";
import { holdsFor, worthKeeping } from "../batch/earlier.ts";
import { hasChangeFor } from "../batch/outcome.ts";
import type { Planned, ReadTask } from "../batch/tasks.ts";
import { postOf } from "./accept.ts";
import { type Post, packAccount } from "./account.ts";
import type { Fleet } from "./fleet.ts";
import { writeSpec } from "./write-spec.ts";

/** Temporal warns of a history at 10,240 events, and ends it at 51,200. Winding down takes up to 12,000. */
const MOST_EVENTS = 30_000;

/** A failure at the head of the line has all of these checked again. */
const WIDEST = 64;

export async function submit(turn: Turn, fleet: Fleet, tasks: ReadTask[], plan?: Planned): Promise<void> {
  const { record, site } = turn;
  const { run: settings, cluster } = site.config;
  const post = postOf(turn, fleet.url);
  const { remote, key } = post;
  const batch = record.session.batch as Batch;
  const content = await writeSpec(post, record.session, tasks, plan);
  const spec = await pack(remote, {
    label: `spec/${site.session}`,
    content: { ...content, at: record.session.turnAt },
    code: [site.start.head],
    key,
  });

  const tip = topOf(batch, site.start);
  const places = new Map(tasks.map(({ name }, index) => [name, index]));
  const standings: Run["tasks"] = [];
  for (const [index, task] of tasks.entries()) {
    const after = task.dependsOn.map((name) => places.get(name) ?? 0);
    const decision = batch.tasks[index]?.decision ?? undefined;
    standings.push({ after, decision, ...(await standingOf(post, task, record.session, tip.commit)) });
  }
  const accounts = standings.flatMap(({ account }, index) =>
    account ? [{ commit: account, folder: `account/${content.tasks[index]?.session}` }] : [],
  );
  const { address, namespace } = fleet.server;
  const workflowId = `csa-batch-${site.session}-${spec.commit.slice(0, 10)}`;
  record.append({ type: "submitted", cluster: { address, namespace, url: fleet.url, workflowId } });
  await remote.send([spec, { commit: tip.commit, folder: "tip" }, ...accounts]);

  const run: Run = {
    batch: site.session,
    spec: spec.commit,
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
  const client = clientFor(fleet.server);
  try {
    // An earlier run that never heard of its end must not work beside this one.
    const earlier = batch.submissions?.at(-1);
    if (earlier)
      await client.workflow
        .getHandle(earlier.workflowId)
        .cancel()
        .catch(() => {});
    await client.workflow.start("batch", { args: [run], workflowId, taskQueue: fleet.taskQueue });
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
    const { commit, serial } = await packAccount(post, session);
    record.append({ type: "exported", posted: { parcel: commit, serial } });
    const change = holdsFor(task, session, whole.task) ? await hasChangeFor(post.repository, session, tip) : undefined;
    return { account: commit, change };
  });
}
