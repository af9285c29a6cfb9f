// `csa debate`: two agents answer a question apart, and then each other, until they agree.
import { choicesOf, debateSeats, type Seat } from "../../agents/panel.ts";
import { readPosition, type Statement } from "../../contracts/debate.ts";
import { escalate, type Ruling } from "../../contracts/decision.ts";
import type { Admitted } from "../../contracts/request.ts";
import { haveAgreed, ruleOnDebate } from "../../decision/debate.ts";
import type { Decided } from "../../session/events.ts";
import { nextCommand } from "../../session/next.ts";
import { renderPrompt } from "../../session/prompts.ts";
import type { Turn } from "../../session/turn.ts";
import { UserError } from "../../system/errors.ts";
import { head, normalizeSaved } from "../../system/text.ts";
import { admit, bareTerms } from "../admit.ts";
import type { OrderOf } from "../order.ts";
import { Consultant, type Silence, sideBySide } from "../review/consultant.ts";
import { beginWith, type Subject, subjectOf } from "../review/subject.ts";
import { writeTranscript } from "./transcript.ts";

interface Motion {
  question: string;
  /** The first, in which they answer apart, included. */
  rounds: number;
}

interface Debater {
  side: Statement["side"];
  agent: Consultant;
}

const ROUNDS = 3;
const MAX_ARGUMENT_BYTES = 20_000;

export async function debate(order: OrderOf<"debate">): Promise<Admitted> {
  const { request, repository, config } = order;
  const motion = { question: normalizeSaved(request.text).trim(), rounds: request.rounds ?? ROUNDS };
  if (!motion.question)
    throw new UserError("There is no question.", 'Ask one, as in `csa debate "Should the queue move to Postgres?"`.');
  const seats = debateSeats(request, config, repository.root);
  const subject = await subjectOf(order);
  return admit(order, {
    kind: "debate",
    text: motion.question,
    terms: { ...bareTerms(order), readOnly: true, tools: choicesOf(seats.flatMap((seat) => seat.slice(0, 1))) },
    sameness: [request.session, subject.matter.work.tree, subject.matter.subject, motion.rounds],
    begin: (id) => beginWith(repository, id, subject),
    body: (turn) => hold(turn, order, subject, motion, seats),
  });
}

async function hold(
  turn: Turn,
  { named }: OrderOf<"debate">,
  { label, matter, claims }: Subject,
  motion: Motion,
  [one, other]: [Seat, Seat],
): Promise<Decided> {
  const command = `csa debate${named ? ` --session ${named.id}` : ""} "<the question>"`;
  const about = { scope: label, session: named?.id ?? null, claims, command, change: matter.work.change };
  turn.record.append({ type: "scoped", about: { ...about, mode: "standard" } });
  const debaters: Debater[] = [
    { side: "A", agent: new Consultant(turn, "debate", one, matter) },
    { side: "B", agent: new Consultant(turn, "debate", other, matter) },
  ];
  try {
    const ruling = await argue(turn, debaters, motion);
    if (named && ruling.decision === "approve") turn.record.append({ type: "concluded", next: nextCommand(named) });
    if (named && ruling.decision === "reject")
      turn.record.append({ type: "concluded", next: `csa decide ${named.id} reject --reason "<why>"` });
    return { ...ruling, by: "runner" };
  } finally {
    for (const { agent } of debaters) agent.leave();
  }
}

async function argue(turn: Turn, debaters: Debater[], motion: Motion): Promise<Ruling> {
  for (let round = 1; round <= motion.rounds && !haveAgreed(statements(turn)); round++) {
    turn.record.append({ type: "round_started", round });
    // Later they take turns: answering at once, each could give way to a view that the other is just giving up.
    for (const speakers of round === 1 ? [debaters] : debaters.map((debater) => [debater])) {
      const said = statements(turn);
      const heard = await sideBySide(speakers.map((debater) => speak(turn, debater, { ...motion, round }, said)));
      const silent = heard.filter((each) => each !== undefined);
      const stopped = silent.find((each) => each.stopped)?.stopped;
      if (stopped) return { decision: "escalate", reasons: [stopped] };
      if (silent.length > 0)
        return escalate("review_unavailable", [...new Set(silent.map(({ problem }) => problem))].join(" "));
    }
  }
  return ruleOnDebate(statements(turn));
}

/** Records the debater's answer to what was `said`, or returns why there is none. */
async function speak(
  turn: Turn,
  { side, agent }: Debater,
  { question, rounds, round }: Motion & { round: number },
  said: Statement[],
): Promise<Silence | undefined> {
  const prompt = (values: { problem: string }, resumed: boolean): string => {
    // A conversation that goes on lacks only the other's last word, and after the first round also its opening.
    const unseen = resumed ? said.filter((each) => each.side !== side).slice(round > 2 ? -1 : 0) : said;
    const shown = unseen.map((each) => {
      return { ...each, own: each.side === side, argument: head(each.argument, MAX_ARGUMENT_BYTES) };
    });
    const state = { question, round, rounds, last: round === rounds, said: resumed && values.problem ? [] : shown };
    return renderPrompt(resumed ? "debater-reply" : "debater", { ...values, ...state });
  };
  const heard = await agent.ask({ prompt, read: readPosition });
  if (!("answer" in heard)) return heard;
  const { tool, family } = heard.tool;
  turn.record.append({ type: "argued", statement: { ...heard.answer, side, round, tool, family } });
  writeTranscript(turn, question);
  return undefined;
}

function statements({ record }: Turn): Statement[] {
  return record.session.opinion?.statements ?? [];
}
