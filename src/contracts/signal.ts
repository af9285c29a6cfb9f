/** In the order in which a signal goes through them. It never goes back. */
export const SIGNAL_STATES = ["unread", "read", "acknowledged"] as const;

export type SignalState = (typeof SIGNAL_STATES)[number];

/** Raised when an older release would misread a signal's file. */
export const SIGNAL_VERSION = 1;

export const MAX_SIGNAL_BYTES = 16 * 1024;

/** What a signal's file holds. */
export interface StoredSignal {
  version: number;
  id: string;
  /** `done`, `failed` and `blocked` tell of a session that ended in approve, reject and escalate. */
  kind: "message" | "reminder" | "escalation" | "done" | "failed" | "blocked";
  to: string;
  /** Null for a person, and for an agent that has no role. */
  from: string | null;
  /** The session that sent it. */
  session: string | null;
  /** The signal that a reminder or an escalation is about. */
  about: string | null;
  sent_at: string;
  text: string;
}

export interface Signal extends StoredSignal {
  state: SignalState;
}
