// `csa pr`: pushes a branch, and sees its pull request through review and CI.

import { chooseAuthors } from "../../agents/choose.ts";
import { escalate, type Ruling } from "../../contracts/decision.ts";
import { type PullRequest, UNJUDGED } from "../../contracts/pull-request.ts";
import type { Admitted } from "../../contracts/request.ts";
import { ciState } from "../../github/ci.ts";
import { nextStep } from "../../github/step.ts";
import type { Decided } from "../../session/events.ts";
import { keptSession } from "../../session/kept.ts";
import type { Turn } from "../../session/turn.ts";
import { explain, UserError } from "../../system/errors.ts";
import { redact } from "../../system/secrets.ts";
import { some } from "../../system/text.ts";
import { admit, bareTerms, look } from "../admit.ts";
import { commandLine } from "../command-line.ts";
import type { OrderOf } from "../order.ts";
import { begin, seenIn } from "../start.ts";
import { mend, unfinishedRound } from "./mend.ts";
import { merge } from "./merge.ts";
import { itemOfCheck, type Observed, observe } from "./observe.ts";
import { publish } from "./publish.ts";
import { Halt, millisecondsOf, Shepherd } from "./shepherd.ts";
import { findTarget, type Target } from "./target.ts";
import { getVerdict } from "./verdict.ts";

/** More go to the next round, so that a packet stays of a size that an agent can work through. */
const MOST_ITEMS = 40;

export async function pullRequest(order: OrderOf<"pr">): Promise<Admitted> {
  const { request, repository, config, notes } = order;
  const view = await look(order);
  if (!view.branch) {
    throw new UserError("HEAD is detached, and a pull request needs a branch.", "Make one: `git switch -c NAME`.");
  }
  // Whether the default tool is there matters only once there is something to fix.
  if (request.tool ?? request.tier) chooseAuthors(request, config, repository.root);
  const branch = view.branch.slice("refs/heads/".length);
  // GitHub asks for a second between writes.
  const gh = { pauseMs: Math.min(1000, millisecondsOf(config.pr.poll)), patienceSeconds: 60 };
  const target = await findTarget(repository, gh, { branch, head: view.head, base: request.base });
  const key = ["pr", repository.root, branch];
  const { existing } = target;
  if (existing?.merged_at && keptSession(key)?.pullRequest?.cleared !== view.head) {
    throw new UserError(`${existing.html_url} has been merged already.`, "Start the next change on a new branch.");
  }
  if (view.tree !== view.headTree) notes.push("Your uncommitted work is not part of the pull request.");
  return admit(order, {
    kind: "pr",
    key,
    text: `Pull request for ${branch}`,
    terms: bareTerms(order),
    sameness: [request.merge, target.base],
    begin: (id) => begin(repository, { id, seen: seenIn({ ...view, tree: view.headTree }) }),
    body: (turn) => attend(turn, order, target),
  });
}

async function attend(turn: Turn, order: OrderOf<"pr">, target: Target): Promise<Decided> {
  turn.record.append({ type: "pull_request", change: opening(turn, order, target) });
  const pr = new Shepherd(turn, order, target);
  try {
    if (target.existing?.merged_at) pr.update({ merged: true });
    else await seeThrough(pr);
    return { decision: "approve", reasons: [], by: "runner" };
  } catch (error) {
    if (pr.signal.aborted) throw error;
    return { ...halted(pr, error), by: "runner" };
  } finally {
    await pr.dismiss();
    pr.update({ waiting: null });
    if (pr.ignored.length > 0) {
      pr.note(`Comments by ${some(pr.ignored, 5)} were ignored: not in [pr] bots, and no write access is known.`);
    }
  }
}

/** What an earlier dispatch found out holds only for the same pull request. */
function opening({ record, site }: Turn, { request }: OrderOf<"pr">, { existing, base }: Target): PullRequest {
  const earlier = record.session.pullRequest;
  const { rounds, tool, tier, model, role, budget, merge: merges, unconfined } = request;
  const flags = {
    base: request.base,
    rounds,
    tool,
    tier,
    model,
    role,
    budget,
    merge: merges,
    "no-sandbox": unconfined,
  };
  return {
    head: existing?.head.sha ?? site.start.head,
    ...UNJUDGED,
    openedAt: null,
    askedFrom: null,
    mended: [],
    mending: null,
    answers: [],
    carried: [],
    ...(earlier?.number === existing?.number && earlier?.url === existing?.html_url && earlier),
    ...(earlier?.base !== base && UNJUDGED),
    number: existing?.number ?? null,
    url: existing?.html_url ?? null,
    base,
    rounds: 0,
    merged: false,
    waiting: null,
    next: commandLine(["pr"], flags),
  };
}

async function seeThrough(pr: Shepherd): Promise<void> {
  const { request } = pr.order;
  const { head } = pr.turn.site.start;
  const mending = await unfinishedRound(pr, head);
  pr.update({ mending, rounds: mending ? 1 : 0, cleared: null });
  if (!mending && head !== pr.state.head) {
    // The user has added commits. GitHub tells which threads those have outdated, and they may have mended what a
    // debate let stand, which an employee has to be able to say.
    const carried = pr.state.carried.filter(({ thread, debated }) => !thread || debated);
    pr.update({ carried: carried.map((item) => ({ ...item, final: false })), mended: [] });
  }
  await publish(pr, head);
  do {
    if (pr.state.mending) await mend(pr, pr.state.mending);
    await getVerdict(pr);
    const work = await findWork(pr, request.rounds ?? pr.config.rounds);
    if (work) await beginRound(pr, work);
  } while (pr.state.mending);
  pr.update({ cleared: pr.state.head });
  if (request.merge) await merge(pr);
}

/** Waits for CI. Returns what there is to mend, or nothing once the head is clear. */
async function findWork(pr: Shepherd, rounds: number): Promise<Observed | undefined> {
  const deadline = Date.now() + millisecondsOf(pr.config.ci_wait);
  for (;;) {
    const overdue = Date.now() >= deadline;
    const seen = await observe(pr);
    pr.update({ ci: ciState(seen.checks) });
    const step = nextStep({ ...seen, overdue, roundsLeft: rounds - pr.state.rounds });
    if (step.do === "approve") return undefined;
    if (step.do !== "wait") pr.update({ carried: seen.open });
    if (step.do === "escalate") throw new Halt(step.reasons);
    if (step.do === "mend") return seen;
    await pr.wait(step.for, deadline);
  }
}

async function beginRound(pr: Shepherd, { open, checks }: Observed): Promise<void> {
  const items = open.slice(0, MOST_ITEMS);
  const failed = checks.filter(({ state }) => state === "failed");
  for (const check of failed.slice(0, MOST_ITEMS - items.length)) items.push(await itemOfCheck(pr, check));
  const { head, mended, rounds } = pr.state;
  const mending = { head, items, after: pr.turn.record.session.children.length };
  pr.update({ mending, mended: [...mended, head], rounds: rounds + 1, waiting: null });
}

function halted(pr: Shepherd, error: unknown): Ruling {
  if (error instanceof Halt) {
    if (error.first) pr.update({ next: `${error.first} && ${pr.state.next}` });
    return {
      decision: "escalate",
      reasons: error.reasons.map((reason) => ({ ...reason, message: redact(reason.message) })),
    };
  }
  const known = explain(error);
  if (!known) throw error;
  return escalate("pr_blocked", redact(`${known.message.trim().replace(/\.?$/, ".")} ${known.fix}`));
}
