// `--fix`: the findings go to an employee, as an ordinary run under the review.
import { chooseAuthors, requireCosts } from "../../agents/choose.ts";
import type { Ruling } from "../../contracts/decision.ts";
import { nextCommand } from "../../session/next.ts";
import { renderPrompt } from "../../session/prompts.ts";
import { readSession } from "../../session/record.ts";
import { hasChange, type Session } from "../../session/session.ts";
import type { Turn } from "../../session/turn.ts";
import { UserError } from "../../system/errors.ts";
import { requireIdentity } from "../../workspace/repository.ts";
import { Host } from "../host.ts";
import type { OrderOf } from "../order.ts";
import type { Subject } from "./subject.ts";

/** Found out before a reviewer is paid. */
export async function requireFixable(
  { named, config, repository }: OrderOf<"review">,
  subject: Subject,
): Promise<void> {
  if (!hasAuthor(named) && !(await subject.inCheckout())) {
    throw new UserError(
      `An employee starts from your checkout, which does not have ${subject.label}.`,
      named ? "Review one of its tasks, or leave out --fix." : "Check it out first, or leave out --fix.",
    );
  }
  const inherited = hasAuthor(named) ? named?.task.tools : undefined;
  requireCosts(chooseAuthors({}, config, repository.root, inherited), config, repository.root);
  await requireIdentity(repository);
}

/** Returns the ruling on the fix. A session's findings go back to its own author, as a follow-up. */
export async function fix(turn: Turn, order: OrderOf<"review">, { reasons }: Ruling): Promise<Ruling> {
  const { request, named } = order;
  const author = named && hasAuthor(named) ? readSession(named.id) : undefined;
  const findings = reasons.map(({ message }) => message).join("\n");
  // A follow-up with no words tells why the work was stopped, and leaves the verdict standing until the work changes.
  const knows = author?.ruling?.reasons.some(({ message }) => message === findings);
  const text = knows ? undefined : renderPrompt("fix", { findings, scope: turn.record.session.opinion?.scope });
  const host = new Host(turn, order);
  try {
    const { cwd, land } = request;
    const run = await host.ask({ kind: "run", cwd, land, text, session: author?.id, review: !knows });
    const { decision = "escalate", reasons: why = [] } = run.ruling ?? {};
    if (decision === "approve" && turn.record.session.opinion?.change.files.length && !hasChange(run)) {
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

function hasAuthor(session: Session | undefined): boolean {
  return session?.kind === "run" || session?.kind === "plan";
}
