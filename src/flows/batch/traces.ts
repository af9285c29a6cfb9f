// What outlasts a batch that `csa session clean` removes, so that running its file again lands no task twice.
import type { Reason } from "../../contracts/decision.ts";
import { tryWork } from "../../evidence/measure.ts";
import { keptUnder } from "../../session/kept.ts";
import { findSession } from "../../session/record.ts";
import { awaitsLanding, hasChange, type Session } from "../../session/session.ts";
import type { Turn } from "../../session/turn.ts";
import { digest } from "../../system/digest.ts";
import { UserError } from "../../system/errors.ts";
import { readText, remove, writeWhole } from "../../system/files.ts";
import { tryGit } from "../../system/git.ts";
import { parseJson } from "../../system/json.ts";
import { statePath } from "../../system/state.ts";
import { isAncestor, measureChange, replay } from "../../workspace/objects.ts";
import { subjectOf } from "../evidence.ts";
import { lastRun, type Recalled } from "./earlier.ts";
import type { ReadTask } from "./tasks.ts";

/** An approved task that has nothing left to land. It holds none of the task's text. */
interface Trace {
  /** Absent if it changed no file. */
  change?: { base: string; commit: string };
  /** Absent if it landed as edits. */
  landedAs?: string;
  /** Digests of its checks that fail without the change. */
  proofs: string[];
}

/** By the task's key. */
type Traces = Record<string, Trace>;

const TRACES_VERSION = 1;

const UNSURE: Reason = {
  code: "land_conflict",
  message:
    "It landed in an earlier run, and neither git nor a check can tell whether the branch still has its change. If it has, take the task out of the file. If not, reword it.",
};

/** For a batch that is about to be removed. */
export function leaveTraces(whole: Session): void {
  const batch = lastRun(whole);
  // An agent's batch is not run again once that agent's session has gone.
  const name = batch && whole.depth === 1 ? keptUnder(whole.id) : undefined;
  if (!batch || !name) return;
  const traces = readTraces(name);
  for (const [key, id] of Object.entries(batch.sessions)) {
    const session = findSession(id);
    if (session?.approval && !awaitsLanding(session)) traces[key] = traceOf(session);
  }
  writeTraces(name, traces);
}

/** The traces of these tasks. Those of others are forgotten, as their sessions would have been. */
export function keepTraces(batchKey: unknown, tasks: ReadTask[]): Traces {
  const all = readTraces(digest(batchKey));
  const traces = Object.fromEntries(tasks.flatMap(({ key }) => (all[key] ? [[key, all[key]]] : [])));
  writeTraces(digest(batchKey), traces);
  return traces;
}

/** A task whose change is lost is left out, and so starts afresh. */
export async function recall(turn: Turn, tasks: ReadTask[], traces: Traces): Promise<Recalled> {
  const recalled: Recalled = new Map();
  for (const task of tasks) {
    const trace = traces[task.key];
    const place = trace && (await whereIs(turn, task, trace));
    if (place === "there") recalled.set(task.key, { done: true });
    if (place === "unsure") recalled.set(task.key, { decision: "escalate", reason: UNSURE });
  }
  return recalled;
}

/** Whether the files that the batch starts from have the task's change. */
async function whereIs(turn: Turn, task: ReadTask, trace: Trace): Promise<"there" | "lost" | "unsure"> {
  const { repository, start } = turn.site;
  const { change, landedAs, proofs } = trace;
  if (!change || (landedAs && (await isAncestor(repository, landedAs, start.base)))) return "there";
  // No ref holds the commit any more, so `git gc` may have taken it.
  if ((await tryGit(repository, ["cat-file", "-e", change.commit])).exitCode === 0) {
    const { tree, conflicts } = await replay(repository, change, start.baseTree);
    // A change that is there conflicts with its own later edits.
    if (conflicts.length === 0) return tree === start.baseTree ? "there" : "lost";
  }

  const doneWhen = task.packet.doneWhen.filter(({ text }) => proofs.includes(digest(text)));
  if (doneWhen.length === 0) return "unsure";
  const { session } = turn.record;
  const { base: commit, baseTree: tree } = start;
  const work = { commit, tree, change: await measureChange(repository, tree, tree) };
  const { checks } = await tryWork(turn.site, { ...subjectOf(session, work), task: { ...session.task, doneWhen } });
  return checks.every(({ passed }) => passed) ? "there" : "lost";
}

function traceOf(session: Session): Trace {
  const { task, work, landed, evidence } = session;
  const proofs = evidence?.checks.filter(({ passed, passedOnBase }) => passed && passedOnBase === false) ?? [];
  return {
    change: work && hasChange(session) ? { base: task.start.base, commit: work.commit } : undefined,
    landedAs: landed?.as === "commit" ? landed.commit : undefined,
    proofs: proofs.map(({ text }) => digest(text)),
  };
}

function readTraces(name: string): Traces {
  const stored = parseJson(readText(statePath("batches", name)) ?? "") as
    | { version: number; traces: Traces }
    | undefined;
  if (stored && stored.version > TRACES_VERSION)
    throw new UserError("A newer csa has noted which of this batch's tasks have landed.", "Upgrade csa-runner.");
  return stored?.traces ?? {};
}

function writeTraces(name: string, traces: Traces): void {
  if (Object.keys(traces).length === 0) remove(statePath("batches", name));
  else writeWhole(statePath("batches", name), JSON.stringify({ version: TRACES_VERSION, traces }));
}
