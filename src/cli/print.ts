import type { Decision } from "../contracts/decision.ts";
import { brief } from "../decision/brief.ts";
import type { Session } from "../session/session.ts";
import { viewSession } from "../session/view.ts";
import { safeJson } from "../system/json.ts";
import { printable } from "../system/text.ts";

/** The flags that every command takes. */
export interface Common {
  json?: boolean;
  cd?: string;
}

export type ExitCode = 0 | 1 | 2 | 3 | 4;

const EXIT: Record<Decision, ExitCode> = { approve: 0, reject: 1, escalate: 3 };
const STILL_RUNNING = 4;

/** Stdout holds the answer alone. */
export function printAnswer({ json }: Common, data: unknown, text: () => string): void {
  const output = json ? `${safeJson(data, 2)}\n` : printable(text());
  if (output) process.stdout.write(output);
}

export function printAdvice(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function printSession(options: Common, session: Session): ExitCode {
  const view = viewSession(session);
  printAnswer(options, view, () => brief(view));
  return view.decision ? EXIT[view.decision] : STILL_RUNNING;
}
