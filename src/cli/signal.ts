import type { Command } from "commander";
import { askOrg, holdsBy, whileIdle } from "../client/org.ts";
import { MAX_SECONDS } from "../contracts/limits.ts";
import type { Answers } from "../contracts/org-request.ts";
import type { Signal } from "../contracts/signal.ts";
import { countUnread, findSignal, senderOf, tray } from "../org/signals.ts";
import { UserError } from "../system/errors.ts";
import { lines, oneLine, printable } from "../system/text.ts";
import type { Act } from "./action.ts";
import { numberFrom, workingFolder } from "./options.ts";
import { type Common, type ExitCode, printAdvice, printAnswer } from "./print.ts";

interface Options extends Common {
  from?: string;
  wait?: boolean;
  timeout?: number;
  unread?: boolean;
  ack?: boolean;
}

const WHOSE = "a name or an alias; an agent's own role by default";

export function addSignal(program: Command, act: Act): void {
  const signal = program.command("signal").description("send and receive messages between roles");
  const seconds = numberFrom(0, MAX_SECONDS);
  signal
    .command("send")
    .description("leave a message for a role, and print its id")
    .argument("<role>", "a name or an alias")
    .argument("<text>", "the message")
    .option("--from <role>", "the sender. An agent always sends as its own role")
    .option("--wait", "expect an acknowledgement: raise it once more, then escalate and exit 3")
    .option("--timeout <seconds>", "how long --wait waits each time (default: 60)", seconds)
    .action(act(send));
  signal
    .command("inbox")
    .description("show a role's signals that are not acknowledged, and mark them read")
    .argument("[role]", WHOSE)
    .option("--unread", "leave out those that were read before")
    .option("--ack", "acknowledge all that are shown")
    .action(act(inbox));
  signal.command("show").description("show a signal and its state").argument("<id>").action(act(show));
  signal.command("ack").description("acknowledge signals").argument("<ids...>").action(act(ack));
  signal
    .command("wait")
    .description("wait until a role has unread signals, show them and mark them read")
    .argument("[role]", WHOSE)
    .option("--timeout <seconds>", "exit 4 if none has come by then", seconds)
    .option("--ack", "acknowledge all that are shown")
    .action(act(wait));
}

async function send([to = "", text = ""]: string[], options: Options): Promise<ExitCode> {
  if (options.timeout !== undefined && !options.wait)
    throw new UserError("--timeout is how long --wait waits.", "Add --wait, or leave it out.");
  const cwd = workingFolder(options);
  const sent = await askOrg(cwd, { action: "send", to, text, from: options.from });
  const { signal, office } = sent;
  if (!options.json || !options.wait) printAnswer(options, signal, () => `${signal.id}\n`);
  if (!options.wait) return 0;

  const escalation = await whileIdle(() => chase(cwd, sent, options.timeout ?? sent.ackTimeout));
  printAnswer(options, { ...findSignal(office, signal.id), escalated_to: escalation?.to ?? null }, () => "");
  if (escalation === undefined) printAdvice(`${signal.to} has acknowledged it.`);
  else if (escalation) printAdvice(`${signal.to} has not acknowledged it. Escalated to ${escalation.to}.`);
  else printAdvice(`${signal.to} has not acknowledged it, and has no superior to escalate to.`);
  return escalation === undefined ? 0 : 3;
}

/** Undefined if it was acknowledged in time. */
async function chase(cwd: string, sent: Answers["send"], seconds: number): Promise<Answers["escalate"] | undefined> {
  const { office, signal } = sent;
  const { id, to } = signal;
  const acknowledged = (): Promise<boolean> =>
    holdsBy(
      Date.now() + seconds * 1000,
      tray(office, to, "acknowledged"),
      // Only an acknowledged signal is ever removed.
      () => (findSignal(office, id)?.state ?? "acknowledged") === "acknowledged",
    );
  if (await acknowledged()) return undefined;
  await askOrg(cwd, { action: "remind", id });
  printAdvice(`No acknowledgement after ${seconds} s. Raised it once more.`);
  return (await acknowledged()) ? undefined : askOrg(cwd, { action: "escalate", id });
}

async function inbox([role]: string[], options: Options): Promise<ExitCode> {
  const found = await askOrg(workingFolder(options), {
    action: "inbox",
    role,
    unread: options.unread,
    ack: options.ack,
  });
  if (found.signals.length === 0) printAdvice(`No signal is waiting for ${found.role}.`);
  printSignals(options, found.signals);
  return 0;
}

async function wait([named]: string[], options: Options): Promise<ExitCode> {
  const deadline = Date.now() + (options.timeout ?? Number.POSITIVE_INFINITY) * 1000;
  const take = (): Promise<Answers["inbox"]> =>
    askOrg(workingFolder(options), { action: "inbox", role: named, unread: true, ack: options.ack });
  let { signals, office, role } = await take();
  const arrival = (): Promise<boolean> =>
    holdsBy(deadline, tray(office, role, "unread"), () => countUnread(office, role) > 0);
  // Another who waits for the same role may take it first.
  while (signals.length === 0 && (await whileIdle(arrival))) ({ signals } = await take());
  if (signals.length === 0) printAdvice(`No signal came for ${role} in ${options.timeout} s.`);
  printSignals(options, signals);
  return signals.length > 0 ? 0 : 4;
}

async function show([id = ""]: string[], options: Common): Promise<ExitCode> {
  const signal = await askOrg(workingFolder(options), { action: "show", id });
  printAnswer(options, signal, () => describe(signal));
  return 0;
}

async function ack(ids: string[], options: Common): Promise<ExitCode> {
  const signals = await askOrg(workingFolder(options), { action: "ack", ids });
  printAnswer(options, signals, () => lines(signals.map(({ id }) => `Acknowledged ${id}.`)));
  return 0;
}

function printSignals(options: Common, signals: Signal[]): void {
  printAnswer(options, signals, () => signals.map(describe).join("\n"));
}

/** The text is indented, so that it cannot pose as another signal. */
function describe(signal: Signal): string {
  const { id, state, kind, to, about, sent_at, text } = signal;
  const heading = `${id} (${state}): ${kind}${about ? ` about ${about}` : ""} from ${senderOf(signal)} to ${to}, ${sent_at}`;
  return lines([oneLine(heading), printable(text).replace(/^/gm, "  ")]);
}
