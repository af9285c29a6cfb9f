import { isatty } from "node:tty";
import { ask } from "../client/ask.ts";
import { waitFor } from "../client/wait.ts";
import type { Admitted } from "../contracts/request.ts";
import type { Session } from "../session/session.ts";
import type { Status } from "../watch/status.ts";
import { printAdvice } from "./print.ts";
import { loadWatch } from "./watch.ts";

/** Waits for a session that this command started. At a terminal, Ctrl-C cancels the session. */
export function attend({ session: id, joined }: Admitted): Promise<Session> {
  if (joined || ![0, 1, 2].some((fd) => isatty(fd))) return waitInView(id);
  return waitInView(id, {
    interrupted: () => {
      printAdvice("Cancelling, and saving the work so far.");
      ask({ kind: "kill", session: id }).catch(() => process.exit(130));
    },
  });
}

/** Shows progress meanwhile, but only on a terminal: a manager pays for every byte. */
export async function waitInView(
  id: string,
  { seconds, interrupted = leave }: { seconds?: number; interrupted?: () => void } = {},
): Promise<Session> {
  let status: Status | undefined;
  const interrupt = (): void => {
    status?.clear();
    interrupted();
  };
  const show = (session: Session): void => {
    if (session.state === "done") return;
    status ??= loadWatch().openStatus(process.stderr);
    status.show(session);
  };
  process.once("SIGINT", interrupt);
  try {
    return await waitFor(id, { seconds, onChange: isatty(2) ? show : undefined });
  } finally {
    process.off("SIGINT", interrupt);
    status?.clear();
  }
}

/** Ends as the signal would have ended it, so that a shell script stops too. The session goes on. */
function leave(): void {
  process.kill(process.pid, "SIGINT");
}
