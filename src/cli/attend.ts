import { isatty } from "node:tty";
import { ask } from "../client/ask.ts";
import { waitFor } from "../client/wait.ts";
import type { Admitted } from "../contracts/request.ts";
import type { Session } from "../session/session.ts";
import { oneLine } from "../system/text.ts";
import { printAdvice } from "./print.ts";

/** Waits for a session that this command started. At a terminal it shows progress, and Ctrl-C cancels the session. */
export function attend({ session: id, joined }: Admitted): Promise<Session> {
  if (!joined && [0, 1, 2].some((fd) => isatty(fd))) {
    process.once("SIGINT", () => {
      printAdvice("\nCancelling, and saving the work so far.");
      ask({ kind: "kill", session: id }).catch(() => process.exit(130));
    });
  }
  let shown = "";
  const show = (session: Session): void => {
    const stage = stageOf(session);
    if (stage && stage !== shown) printAdvice(stage);
    shown = stage;
  };
  return waitFor(id, { onChange: isatty(2) ? show : undefined });
}

function stageOf({ state, purpose, attempts, choice, stage, triggers }: Session): string {
  if (state !== "running" || purpose !== "work") return "";
  if (stage === "working") return `Attempt ${attempts}: ${choice?.tool} is working.`;
  if (stage === "checking") return "Checking the work.";
  return stage === "reviewing" ? `Reviewing: ${oneLine(triggers.join("; "))}.` : "";
}
