// Who may send, read and acknowledge what. A person may do all of it; an agent acts as its session's role.
import type { Answers, Query } from "../../contracts/org-request.ts";
import { MAX_SIGNAL_BYTES, type Signal } from "../../contracts/signal.ts";
import { requireRole, superiorOf } from "../../org/registry.ts";
import { advance, findSignal, senderOf, sendSignal, signalsOf } from "../../org/signals.ts";
import { UserError } from "../../system/errors.ts";
import { head, normalizeSaved, oneLine } from "../../system/text.ts";
import type { Desk } from "./answer.ts";

type QueryOf<Action> = Extract<Query, { action: Action }>;

export function send({ config, office, asker }: Desk, query: QueryOf<"send">): Answers["send"] {
  const to = requireRole(config.roles, query.to).name;
  const claimed = query.from === undefined ? null : requireRole(config.roles, query.from).name;
  const text = normalizeSaved(query.text).trim();
  if (!text) throw new UserError("The signal is empty.", "Say what the role should know.");
  if (Buffer.byteLength(text) > MAX_SIGNAL_BYTES)
    throw new UserError("The signal is larger than 16 KiB.", "Write a document, and name it in the signal.");
  const from = asker ? (asker.task.role?.name ?? null) : claimed;
  const signal = sendSignal(office, { kind: "message", to, from, session: asker?.id, text });
  return { signal, office, ackTimeout: config.signals.ack_timeout };
}

export function inbox(desk: Desk, query: QueryOf<"inbox">): Answers["inbox"] {
  const { config, office, asker } = desk;
  const named = query.role ?? asker?.task.role?.name;
  if (named === undefined)
    throw new UserError("No role was named.", "Say whose inbox you mean. `csa role list` shows the roles.");
  const role = requireRole(config.roles, named).name;
  requireRecipient(desk, role);
  // Of several who wait for one role's signals, only one is given each.
  const signals = signalsOf(office, role, query.unread ? ["unread"] : ["unread", "read"]).filter(
    (signal) => (signal.state === "unread" && advance(office, signal, "read")) || !query.unread,
  );
  if (query.ack) for (const signal of signals) settle(office, signal);
  return { signals, office, role };
}

export function show({ office }: Desk, id: string): Signal {
  const signal = findSignal(office, id.trim().toLowerCase());
  if (signal) return signal;
  throw new UserError(`There is no signal "${head(oneLine(id), 80)}".`, "`csa signal inbox ROLE` shows a role's.");
}

/** All of them, or none if one cannot be. */
export function acknowledge(desk: Desk, ids: string[]): Signal[] {
  const signals = ids.map((id) => show(desk, id));
  for (const { to } of signals) requireRecipient(desk, to);
  for (const signal of signals) settle(desk.office, signal);
  return signals.map((signal) => ({ ...signal, state: "acknowledged" }));
}

/** Raises it once more, as a new unread signal, which wakes a recipient that has read it and gone on. */
export function remind(desk: Desk, id: string): Signal {
  const signal = ownSignal(desk, id);
  const reminder = sendSignal(desk.office, {
    ...signal,
    id: reminderId(signal.id),
    kind: "reminder",
    about: signal.id,
  });
  // The acknowledgement may have come just before the reminder.
  if (show(desk, id).state === "acknowledged") settle(desk.office, signal);
  return reminder;
}

export function escalateSignal(desk: Desk, id: string): Signal | null {
  const { roles } = desk.config;
  const signal = ownSignal(desk, id);
  const superior = superiorOf(roles, requireRole(roles, signal.to));
  if (!superior) return null;
  return sendSignal(desk.office, {
    ...signal,
    id: `${signal.id}-escalated`,
    kind: "escalation",
    to: superior.name,
    about: signal.id,
    text: `${signal.to} has not acknowledged this signal from ${senderOf(signal)}, though it was raised twice:\n${signal.text}`,
  });
}

/** A signal and its reminder are acknowledged together. */
function settle(office: string, signal: Signal): void {
  const first = signal.kind === "reminder" && signal.about ? signal.about : signal.id;
  for (const id of [first, reminderId(first)]) advance(office, { ...signal, id }, "acknowledged");
}

function reminderId(id: string): string {
  return `${id}-again`;
}

function requireRecipient({ asker }: Desk, role: string): void {
  const own = asker?.task.role?.name;
  if (!asker || own === role) return;
  throw new UserError(
    `Only ${role} may read or acknowledge its signals, and you ${own ? `are ${own}` : "have no role"}.`,
    `To reach it, use \`csa signal send ${role} TEXT\`.`,
  );
}

function ownSignal(desk: Desk, id: string): Signal {
  const signal = show(desk, id);
  if (!desk.asker || desk.asker.id === signal.session) return signal;
  throw new UserError(`Signal ${signal.id} is not one that you sent.`, "Send one of your own.");
}
