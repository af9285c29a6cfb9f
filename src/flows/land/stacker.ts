// Puts approved work onto other files, and checks it there: for a batch's stack, and for a checkout that has moved on.
import type { Evidence, Layer, Tip } from "../../contracts/evidence.ts";
import { failures, isObstacle } from "../../decision/failures.ts";
import { isFailedSetup, tryWork } from "../../evidence/measure.ts";
import type { Refusal, Stacker } from "../../graph/merge-queue.ts";
import { readSession } from "../../session/record.ts";
import type { Session } from "../../session/session.ts";
import { oneLine, some } from "../../system/text.ts";
import { commitMessage, commitTree, measureChange, replay } from "../../workspace/objects.ts";
import type { Site } from "../../workspace/site.ts";
import { subjectOf } from "../evidence.ts";

export interface Stacked extends Tip {
  /** Absent if the files had the change already. */
  layer?: Layer;
}

/** A session's approved work, on its own base. */
export function ownLayer({ id, task: { start }, evidence }: Session): Layer {
  if (!evidence) throw new Error("Approved work has been measured.");
  return { session: id, approved: evidence.work.tree, parent: { commit: start.base, tree: start.baseTree }, evidence };
}

export function stackerAt(site: Site): Stacker<Layer, Stacked> {
  /** The newest pass of each change, in case it is asked for on the same tree again. */
  const passes = new WeakMap<Layer, Evidence>();
  return {
    merge: (layer, onto) => merge(site, layer, onto),
    async check(layer, { onto, merged }, signal) {
      const known = [layer.evidence, passes.get(layer)].find((evidence) => evidence?.work.tree === merged.tree);
      const unmoved = onto.tree === layer.parent.tree;
      const change = unmoved
        ? layer.evidence.work.change
        : await measureChange(site.repository, onto.tree, merged.tree);
      const work = { ...merged, change };
      const here = { ...site, signal: AbortSignal.any([site.signal, signal]) };
      const evidence = known ? { ...known, work } : await recheck(here, layer, { parent: onto.commit, work });
      if ("reasons" in evidence) return evidence;
      passes.set(layer, evidence);
      const { commit, tree } = evidence.work;
      return tree === onto.tree
        ? onto
        : { commit, tree, layer: { session: layer.session, approved: layer.approved, parent: onto, evidence } };
    },
  };
}

async function merge(
  { repository, signal }: Site,
  { session, parent, evidence }: Layer,
  onto: Tip,
): Promise<Tip | Refusal> {
  signal.throwIfAborted();
  const { commit, tree: own } = evidence.work;
  if (onto.commit === parent.commit) return { commit, tree: own };
  const [message, { tree, conflicts }] = await Promise.all([
    commitMessage(repository, commit),
    onto.tree === parent.tree
      ? { tree: own, conflicts: [] }
      : replay(repository, { base: parent.commit, commit }, onto.tree),
  ]);
  if (conflicts.length > 0) {
    // Work that has landed conflicts with its own later edits. Its checks then tell whether it is still there.
    if (readSession(session).landed) return onto;
    const told = `The change conflicts with newer work in ${some(conflicts.map(oneLine))}.`;
    return { reasons: [{ code: "land_conflict", message: told }] };
  }
  if (tree === onto.tree) return onto;
  return { tree, commit: await commitTree(repository, { tree, parent: onto.commit, message }) };
}

async function recheck(
  site: Site,
  layer: Layer,
  { parent, work }: { parent: string; work: Evidence["work"] },
): Promise<Evidence | Refusal> {
  const session = readSession(layer.session);
  const known = layer.evidence;
  const evidence = {
    ...known,
    ...(await tryWork(site, { ...subjectOf(session, work), base: parent, thorough: true })),
  };

  // What the manager has overruled stays overruled.
  const overruled = new Set(known.checks.filter(({ passed }) => !passed).map(({ text }) => text));
  const checks = evidence.checks.filter((check) => isFailedSetup(check) || !overruled.has(check.text));
  const outOfScope = evidence.outOfScope.filter((file) => !known.outOfScope.includes(file));
  const reasons = failures({ ...evidence, checks, outOfScope, falseClaims: [] });
  // The message has been through the hooks before, and the commits above this one are being checked on its id.
  const kept = evidence.work.tree === work.tree ? work : evidence.work;
  if (reasons.length === 0) return { ...evidence, work: kept };
  // A setup that fails may only have met a registry that is down.
  const mayPass = reasons.some(isObstacle) || checks.some(isFailedSetup);
  return {
    reasons: reasons.map(({ code, message }) => ({ code, message: `Merged with newer files: ${message}` })),
    unmergeable: mayPass ? undefined : true,
  };
}
