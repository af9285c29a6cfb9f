// One round: an employee's run, a debate for each dispute, and the replies. Every step finds out whether it has been taken.
import { lastWords } from "../../contracts/debate.ts";
import type { Reason } from "../../contracts/decision.ts";
import type { Answer, Item, Mending } from "../../contracts/pull-request.ts";
import { answerMark } from "../../github/feedback.ts";
import { codeSpan, fenced } from "../../github/markdown.ts";
import { unanswered } from "../../github/step.ts";
import { nextCommand } from "../../session/next.ts";
import { managerMessages } from "../../session/prompts.ts";
import { readSession } from "../../session/record.ts";
import { awaitsLanding, isDiscarded, type Session } from "../../session/session.ts";
import { git } from "../../system/git.ts";
import { head as cut, oneLine, shellWord } from "../../system/text.ts";
import type { Caller } from "../../workspace/caller.ts";
import { withView } from "../../workspace/move.ts";
import { Host } from "../host.ts";
import { land } from "../settle.ts";
import { publish } from "./publish.ts";
import { Halt, type Shepherd } from "./shepherd.ts";
import { disputeQuestion, mendingPacket } from "./texts.ts";

const MAX_POSTED_BYTES = 4000;

/** The round that an earlier dispatch began, if it still fits the branch at `head`. */
export async function unfinishedRound(pr: Shepherd, head: string): Promise<Mending | null> {
  const { mending } = pr.state;
  const [run] = mending ? childrenOf(pr, mending) : [];
  if (!mending || !run || isDiscarded(run) || run.ruling?.decision === "reject") return null;
  if (!run.landed) return mending.head === head ? mending : null;
  return run.landed.as === "commit" && (await pr.includes(head, run.landed.commit)) ? mending : null;
}

export async function mend(pr: Shepherd, mending: Mending): Promise<void> {
  const run = await employ(pr, mending);
  const fix = await deliver(pr, run);
  const { disputes = [], no_request: idle = [] } = run.accepted?.report.report ?? {};
  const answers: Answer[] = [];
  const standing: Item[] = [];
  const unsettled: Session[] = [];
  const discussion = await pr.github.discussion(pr.number);
  const answer = async (item: Item, outcome: Answer["outcome"], text?: string): Promise<void> => {
    const given = { key: item.key, outcome, head: mending.head };
    if (text) await pr.postOnce(discussion, answerMark(given), text, item.thread);
    answers.push(given);
  };

  for (const [index, item] of mending.items.entries()) {
    if (item.kind === "check") continue;
    const dispute = disputes.find((each) => each.item === index + 1);
    const asksNothing = idle.includes(index + 1);
    if (dispute && !item.final) {
      const debate = await argue(pr, mending, item, dispute.reason);
      const { decision = "escalate" } = debate.ruling ?? {};
      const text = debateReply(pr, item, dispute.reason, debate);
      if (decision === "escalate") {
        unsettled.push(debate);
        await pr.postOnce(discussion, `unsettled ${item.key}`, text, item.thread);
      } else await answer(item, decision === "approve" ? "mistaken" : "stands", text);
      if (decision === "reject") standing.push({ ...item, debated: pointsOf(debate), final: true });
    } else if (asksNothing && item.kind === "remark" && !item.debated) await answer(item, "noted");
    else if (fix && !dispute && !asksNothing)
      await answer(item, "fixed", item.url && `${subjectOf(item)}Addressed in ${fix}.`);
    else standing.push(item);
  }

  const [open] = unsettled;
  if (open) throw haltOn(open, "The debate");
  const dealtWith = new Set(mending.items.map(({ key }) => key));
  const carried = [...pr.state.carried.filter(({ key }) => !dealtWith.has(key)), ...standing];
  pr.update({ mending: null, answers: [...pr.state.answers, ...answers], carried });
  if (!fix && answers.length === 0) {
    const failed = mending.items.flatMap(({ kind, place = "" }) => (kind === "check" ? place : []));
    throw new Halt(unanswered(`Session ${run.id} changed nothing.`, standing, failed));
  }
}

/** Returns the run once it is approved and has landed. */
async function employ(pr: Shepherd, mending: Mending): Promise<Session> {
  const { tool, tier, model, role } = pr.order.request;
  const asked = { kind: "run", cwd: pr.order.repository.root, tool, tier, model, role, land: true } as const;
  let [run] = childrenOf(pr, mending);
  if (run) run = await pr.finished(run.id);
  if (!run?.approval || awaitsLanding(run)) {
    await requireCheckout(pr);
    if (!run) run = await pr.ask({ ...asked, text: mendingPacket(await pr.about(), mending.items) });
    else if (run.approval) run = await pr.finished((await land(run.id)).session);
    else run = await pr.ask({ ...asked, session: run.id });
  }
  pr.signal.throwIfAborted();
  if (!run.approval || awaitsLanding(run)) throw haltOn(run, "The fix");
  return run;
}

/** Pushes what the run landed, and returns that commit. */
async function deliver(pr: Shepherd, { id, landed }: Session): Promise<string | undefined> {
  if (!landed) return undefined;
  if (landed.as === "edits") {
    const message = `The fix (session ${id}) builds on uncommitted work, so it landed as uncommitted edits. Commit them.`;
    throw new Halt([{ code: "pr_blocked", message }]);
  }
  const { head } = pr.state;
  if (await pr.includes(head, landed.commit)) return landed.commit;
  // Commits that the user has made meanwhile are theirs to publish.
  if ((await git(pr.order.repository, ["rev-parse", `${landed.commit}^`])) !== head) throw movedHere(pr);
  await pr.pull();
  await publish(pr, landed.commit);
  return landed.commit;
}

/** An employee starts from the checkout, and lands there. */
async function requireCheckout(pr: Shepherd): Promise<void> {
  const { branch } = pr.target;
  const view = await withView(pr.order.caller, (seen) => seen);
  if (view.branch !== `refs/heads/${branch}`) {
    const message = `There is something to fix, and the checkout is no longer on ${branch}.`;
    throw new Halt([{ code: "head_moved", message }], `git switch ${shellWord(branch)}`);
  }
  if (view.head !== pr.state.head) throw movedHere(pr);
}

function movedHere({ target }: Shepherd): Halt {
  const message = `${target.branch} has changed in this checkout since csa pr began. Nothing more has been pushed.`;
  return new Halt([{ code: "head_moved", message }]);
}

/** Returns a debate that ran to its end. */
async function argue(pr: Shepherd, mending: Mending, item: Item, reason: string): Promise<Session> {
  const text = disputeQuestion(await pr.about(), item, reason);
  const held = childrenOf(pr, mending).find((child) => hasEnded(child) && managerMessages(child).packet === text);
  if (held) return held;
  const host = new Host(pr.turn, { dispatch: pr.order.dispatch, caller: await pushedFiles(pr) });
  const debate = await host.ask({ kind: "debate", cwd: pr.order.repository.root, text }).finally(() => host.dismiss());
  pr.signal.throwIfAborted();
  if (!hasEnded(debate)) throw new Halt(reasonsOf(debate, "The debate"));
  return debate;
}

function hasEnded({ kind, state, ruling }: Session): boolean {
  const unsettled = ruling?.reasons[0]?.code === "debate_unsettled";
  return kind === "debate" && state === "done" && (ruling?.decision !== "escalate" || unsettled);
}

/** Uncommitted work could make a finding look mistaken that holds for the pull request. */
async function pushedFiles({ order, state: { head } }: Shepherd): Promise<Caller> {
  const tree = await git(order.repository, ["rev-parse", `${head}^{tree}`]);
  return {
    root: order.caller.root,
    look: async (index) => ({ ...(await order.caller.look(index)), head, headTree: tree, tree }),
  };
}

function debateReply(pr: Shepherd, item: Item, reason: string, debate: Session): string {
  const { decision = "escalate", by } = debate.ruling ?? {};
  const judge = by === "manager" ? "After a debate between two agents, the manager" : "A debate between two agents";
  const outcomes = {
    approve: "found it mistaken, so the code stays as it is",
    reject: "let it stand, so it goes back to be fixed",
    escalate: "did not settle it, so it stays open",
  };
  const quoted = (text: string): string => fenced(pr.inert(cut(text, MAX_POSTED_BYTES)));
  return [
    `${subjectOf(item)}This finding was disputed. ${judge} ${outcomes[decision]}.`,
    ...(item.url ? [] : [`From ${codeSpan(item.author)}:`, quoted(item.text)]),
    "The objection:",
    quoted(reason),
    "The debaters:",
    quoted(pointsOf(debate)),
  ].join("\n\n");
}

/** A reply outside a thread has to say what it answers. */
function subjectOf({ thread, url }: Item): string {
  return thread === undefined && url ? `On ${url}\n\n` : "";
}

function pointsOf({ opinion }: Session): string {
  const points = lastWords(opinion?.statements ?? []).flatMap(({ tool, verdict, keyPoints }) => [
    `${oneLine(tool)}: ${verdict}`,
    ...keyPoints.map((point) => `- ${oneLine(point)}`),
  ]);
  return points.join("\n");
}

function childrenOf({ turn }: Shepherd, { after }: Mending): Session[] {
  return turn.record.session.children.slice(after).map(readSession);
}

function haltOn(child: Session, what: string): Halt {
  const carriesOn = ["timeout", "budget_exceeded", "cancelled", "interrupted", "agent_failed"];
  const reasons = reasonsOf(child, what);
  return new Halt(reasons, carriesOn.includes(reasons[0]?.code ?? "") ? undefined : nextCommand(child));
}

function reasonsOf({ id, ruling, accepted }: Session, what: string): Reason[] {
  const questions = accepted?.report.clarification?.questions ?? [];
  return (ruling?.reasons ?? []).map(({ code, message }) => ({
    code,
    message: [`${what} (session ${id}): ${message}`, ...(code === "needs_clarification" ? questions : [])].join(" "),
  }));
}
