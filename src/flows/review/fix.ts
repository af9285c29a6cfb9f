// `--fix`: the findings go to an employee, as an ordinary run under the review.
import { chooseAuthors, requireCosts } from "../../agents/choose.ts";
import type { Ruling } from "../../contracts/decision.ts";
import type { Layer } from "../../contracts/evidence.ts";
import { describeFinding, standingFindings } from "../../contracts/review.ts";
import { keepAs, keptSession } from "../../session/kept.ts";
import { nextCommand } from "../../session/next.ts";
import { renderPrompt } from "../../session/prompts.ts";
import { readSession } from "../../session/record.ts";
import { hasChange, type Session } from "../../session/session.ts";
import type { Turn } from "../../session/turn.ts";
import { UserError } from "../../system/errors.ts";
import { requireIdentity } from "../../workspace/repository.ts";
import { hasChangeFor } from "../batch/outcome.ts";
import { Host } from "../host.ts";
import type { OrderOf } from "../order.ts";
import { land } from "../settle.ts";
import { sideBySide } from "./consultant.ts";
import type { Subject } from "./subject.ts";

/** Found out before a reviewer is paid. */
export async function requireFixable(
  { named, config, repository, request }: OrderOf<"review">,
  subject: Subject,
): Promise<void> {
  const stacked = unlandedStack(named).length > 0;
  if (stacked && request.land)
    throw new UserError("A batch lands its mended tasks when it is run again.", "Leave out --land.");
  if (!stacked && !hasAuthor(named) && !(await subject.inCheckout())) {
    throw new UserError(
      `An employee starts from your checkout, which does not have ${subject.label}.`,
      named ? "Review one of its tasks, or leave out --fix." : "Check it out first, or leave out --fix.",
    );
  }
  const inherited = hasAuthor(named) ? named?.task.tools : undefined;
  requireCosts(chooseAuthors({}, config, repository.root, inherited), config, repository.root);
  await requireIdentity(repository);
}

/** Returns the ruling on the fix. `key` is what the verdict is kept for. */
export async function fix(turn: Turn, order: OrderOf<"review">, { reasons }: Ruling, key: unknown): Promise<Ruling> {
  const findings = reasons.map(({ message }) => message).join("\n");
  const host = new Host(turn, order);
  try {
    const run = await handOver(host, order, findings, key);
    const { decision = "escalate", reasons: why = [] } = run.ruling ?? {};
    if (
      decision === "approve" &&
      turn.record.session.opinion?.change.files.length &&
      changedNothing(run, order.named)
    ) {
      const message = `Session ${run.id} changed nothing, and its reviewer agrees that the findings are mistaken.`;
      return { decision: "escalate", reasons: [{ code: "review_split", message }, ...reasons] };
    }
    const fixed = { session: run.id, decision, landed: run.landed !== undefined };
    turn.record.append({ type: "concluded", next: nextCommand(run), fix: fixed });
    return { decision, reasons: why };
  } finally {
    await host.dismiss();
  }
}

function handOver(host: Host, order: OrderOf<"review">, findings: string, key: unknown): Promise<Session> {
  const { named } = order;
  if (named && hasAuthor(named)) return byAuthor(host, order, findings, named.id);
  return unlandedStack(named).length > 0 ? byTasks(host, order) : byEmployee(host, order, findings, key);
}

function byAuthor(host: Host, order: OrderOf<"review">, findings: string, id: string): Promise<Session> {
  const { ruling } = readSession(id);
  // A follow-up with no words tells why the work was stopped, and leaves the verdict standing until the work changes.
  const knows = ruling?.reasons.some(({ message }) => message === findings);
  return mend(host, order, knows ? undefined : findings, id);
}

/** Each finding goes to the task that last changed its file, or else to the top one. Returns the run that fared worst. */
async function byTasks(host: Host, order: OrderOf<"review">): Promise<Session> {
  const stack = unlandedStack(order.named);
  const blamed = (file = ""): Layer | undefined =>
    stack.findLast(({ evidence }) => evidence.work.change.files.includes(file)) ?? stack.at(-1);
  const findings = standingFindings(host.turn.record.session.reviews);
  const runs = await sideBySide(
    stack.flatMap((layer) => {
      const own = findings.filter(({ file }) => blamed(file) === layer).map(describeFinding);
      return own.length > 0 ? mend(host, order, own.join("\n"), layer.session) : [];
    }),
  );
  const worst = runs.find(({ approval }) => !approval) ?? runs.find((run) => changedNothing(run, order.named));
  return worst ?? (runs[0] as Session);
}

/** The files under review stay as they were, so the same findings come up again. Their fix is paid for once. */
async function byEmployee(host: Host, order: OrderOf<"review">, findings: string, verdict: unknown): Promise<Session> {
  const { repository, request, asker } = order;
  const key = ["fix", repository.root, verdict, findings];
  const earlier = request.fresh || asker ? undefined : keptSession(key);
  if (earlier?.approval && !(earlier.landed && (await hasChangeFor(repository, earlier, host.turn.site.start.head)))) {
    if (request.land) await land(earlier.id);
    return host.finished(earlier.id);
  }
  const run = await mend(host, order, findings);
  keepAs(key, run.id);
  return run;
}

function mend(host: Host, { request }: OrderOf<"review">, findings?: string, session?: string): Promise<Session> {
  const text = findings && renderPrompt("fix", { findings, scope: host.turn.record.session.opinion?.scope });
  return host.ask({ kind: "run", cwd: request.cwd, land: request.land, text, session, review: text !== undefined });
}

/** A task of a batch still has the change that was judged, so that is what its files are compared with. */
function changedNothing(run: Session, judged: Session | undefined): boolean {
  const layer = unlandedStack(judged).find(({ session }) => session === run.id);
  return layer ? layer.approved === run.work?.tree : !hasChange(run);
}

function hasAuthor(session: Session | undefined): boolean {
  return session?.kind === "run" || session?.kind === "plan";
}

function unlandedStack(session: Session | undefined): Layer[] {
  return session?.batch && !session.landed ? session.batch.stack : [];
}
