// Attempt, save, measure, review and decide, until the decision is not to retry.

import { findTool, type Tool } from "../../agents/tools.ts";
import { escalate, type Reason, type Ruling } from "../../contracts/decision.ts";
import { isOutage } from "../../contracts/failure.ts";
import type { Facts } from "../../decision/facts.ts";
import { awaitsReview, decide } from "../../decision/rules.ts";
import { type Baseline, measureBase, unstartableGate } from "../../evidence/baseline.ts";
import { listChecks } from "../../evidence/check.ts";
import { checksArePrivate } from "../../evidence/check-workspace.ts";
import type { Attempt } from "../../session/attempt/attempt.ts";
import type { Decided } from "../../session/events.ts";
import { AgentSlot } from "../../session/slot.ts";
import type { Turn } from "../../session/turn.ts";
import { lstat } from "../../system/files.ts";
import { releaseHeadroom } from "../../system/headroom.ts";
import { placeFiles } from "../../workspace/files.ts";
import { restoreIgnored } from "../../workspace/ignored-work.ts";
import { lease, reservedBy, type Workspace } from "../../workspace/pool.ts";
import { prepare } from "../../workspace/prepare.ts";
import { gatherEvidence, type Inspect } from "../evidence.ts";
import type { Dispatch } from "../host.ts";
import { review } from "../review/review.ts";
import { save } from "../save.ts";
import { milestones } from "../supervise.ts";
import { type Author, runAuthor } from "./author.ts";

interface Means {
  dispatch: Dispatch;
  /** One that has been taken for it already. */
  slot?: AgentSlot;
  inspect?: Inspect;
}

/** Work that is approved is recorded as such, and may land from then on. */
export async function work(turn: Turn, means: Means): Promise<Decided> {
  const ruling: Decided = { ...(await workInWorkspace(turn, means)), by: "runner" };
  milestones.emit("worked");
  if (ruling.decision === "approve") turn.record.append({ type: "approved", ruling });
  return ruling;
}

async function workInWorkspace(
  turn: Turn,
  { dispatch, slot = new AgentSlot(turn.site), inspect }: Means,
): Promise<Ruling> {
  const { site, record } = turn;
  const { task, depth } = record.session;
  const checks = listChecks(task, depth === 1 && !task.readOnly);
  await slot.take();
  const workspace = lease(site, "agent", record.session.slot);
  const over = new AbortController();
  let measuring: Promise<Baseline> | undefined;
  const baseline = (): Promise<Baseline> => {
    measuring ??= measureBase({ ...site, signal: AbortSignal.any([site.signal, over.signal]) }, checks);
    return measuring;
  };
  try {
    // On the host's network the agent's own tests could make the base fail, which would pass for proof.
    if (checksArePrivate(site)) baseline().catch(() => {});
    const failure = (await furnish(turn, workspace)) ?? unstartableGate(checks, workspace);
    if (failure) return escalate("preexisting_failure", failure);
    return await attemptUntilDecided(turn, { workspace, slot, dispatch }, () =>
      gatherEvidence(turn, workspace, { baseline, inspect }),
    );
  } catch (error) {
    if (reservedBy(workspace.slot) === site.session) {
      releaseHeadroom();
      // If this fails too the workspace stays reserved, and a follow-up goes on in it.
      await save(turn, workspace).catch(() => {});
    }
    throw error;
  } finally {
    over.abort();
    slot.give();
    workspace.release();
    await measuring?.catch(() => {});
  }
}

/** Gives the workspace the work so far. Returns how setup failed on the caller's own files, if it did. */
async function furnish({ site, record }: Turn, workspace: Workspace): Promise<string | undefined> {
  if (reservedBy(workspace.slot) === site.session && lstat(workspace.root)) return undefined;
  const { work: soFar, ignored } = record.session;
  const layout = { files: soFar?.commit ?? site.start.base, head: site.start.base };
  const failure = await prepare(site, workspace, layout);
  if (failure && !soFar?.change.files.length) return failure;
  // The work so far may be what broke it, and then mending it is the agent's job.
  if (failure) await placeFiles(site, workspace, layout);
  if (ignored) await restoreIgnored(workspace, ignored);
  return undefined;
}

async function attemptUntilDecided(
  turn: Turn,
  seat: Omit<Author, "tool">,
  gather: () => Promise<Pick<Facts, "evidence" | "triggers">>,
): Promise<Ruling> {
  const { site, record } = turn;
  const { tools: choices, config } = record.session.task;
  const tools = choices.flatMap((choice) => findTool(choice, config, site.repository.root) ?? []);
  let failures: Reason[] = [];
  let previous: Facts["previous"];
  for (let attemptsLeft = config.run.attempts - 1; tools[0]; ) {
    const [tool] = tools;
    await seat.slot.take();
    if (turn.budget.left <= 0) return { decision: "escalate", reasons: [turn.budget.reason(), ...failures] };
    const resumed = record.session.conversation !== undefined;
    const attempt = await runAuthor(turn, { ...seat, tool }, failures).finally(() => seat.slot.give());
    const { tree, unsaved } = await save(turn, seat.workspace);
    if (changesHands(turn, attempt, tools, resumed)) continue;

    const { stopped, crash, reading } = attempt;
    let facts: Facts = { stopped, crash, reading, tree, unsaved, triggers: [], reviews: [], attemptsLeft, previous };
    const success = "report" in reading && reading.report.result.status === "success";
    if (success && !stopped && unsaved.length === 0) facts = { ...facts, ...(await gather()) };
    if (awaitsReview(facts)) facts = { ...facts, ...(await review(turn, tool.family)) };

    const { decision, reasons } = decide(facts);
    if (decision !== "retry") return { decision, reasons };
    failures = reasons;
    previous = reasons[0] && { tree, code: reasons[0].code };
    attemptsLeft--;
  }
  return escalate("agent_failed", "The tool is no longer installed.");
}

/** Goes on with a new conversation or the tier's next tool where the fault was the tool's. That costs no attempt. */
function changesHands(
  { record }: Turn,
  { reading, stopped, failure }: Attempt,
  tools: Tool[],
  resumed: boolean,
): boolean {
  if ("report" in reading || stopped || !failure) return false;
  const [tool, next] = tools.map((each) => each.tool);
  const spent = failure.kind === "forgotten" || failure.kind === "context";
  const failsOver = isOutage(failure) && next !== undefined;
  if (spent || failsOver) record.append({ type: "conversation", id: null });
  if (!failsOver && !(spent && resumed)) return false;
  const fresh = `${tool} ${failure.kind === "context" ? "had outgrown" : "had forgotten"} the conversation, so a new one was started.`;
  record.append({ type: "noted", note: failsOver ? `${next} took over from ${tool} (${failure.kind}).` : fresh });
  if (failsOver) tools.shift();
  return true;
}
