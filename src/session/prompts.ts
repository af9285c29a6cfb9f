import fs from "node:fs";
import mustache from "mustache";
import boot from "../../prompts/boot.md?raw";
import debater from "../../prompts/debater.md?raw";
import debaterReply from "../../prompts/debater-reply.md?raw";
import employee from "../../prompts/employee.md?raw";
import fix from "../../prompts/fix.md?raw";
import implement from "../../prompts/implement.md?raw";
import observed from "../../prompts/observed.md?raw";
import background from "../../prompts/parts/background.md?raw";
import change from "../../prompts/parts/change.md?raw";
import failure from "../../prompts/parts/failure.md?raw";
import followUps from "../../prompts/parts/follow-ups.md?raw";
import planning from "../../prompts/parts/planning.md?raw";
import report from "../../prompts/parts/report.md?raw";
import stance from "../../prompts/parts/stance.md?raw";
import verdict from "../../prompts/parts/verdict.md?raw";
import prDispute from "../../prompts/pr-dispute.md?raw";
import prEarlier from "../../prompts/pr-earlier.md?raw";
import prMend from "../../prompts/pr-mend.md?raw";
import retry from "../../prompts/retry.md?raw";
import reviewer from "../../prompts/reviewer.md?raw";
import reviewerRetry from "../../prompts/reviewer-retry.md?raw";
import task from "../../prompts/task.md?raw";
import { reveal } from "../system/secrets.ts";
import { sessionPath } from "./paths.ts";
import type { Message, Session } from "./session.ts";

const TEMPLATES = {
  implement,
  task,
  boot,
  debater,
  "debater-reply": debaterReply,
  fix,
  observed,
  employee,
  "pr-dispute": prDispute,
  "pr-earlier": prEarlier,
  "pr-mend": prMend,
  retry,
  reviewer,
  "reviewer-retry": reviewerRetry,
};
const PARTS = { planning, background, change, stance, failure, "follow-ups": followUps, report, verdict };

/** The text of a follow-up that has none. */
export const CARRY_ON = "Carry on from where the work stopped.";

export function renderPrompt(name: keyof typeof TEMPLATES, values: object): string {
  return mustache.render(TEMPLATES[name], values, PARTS, { escape: String }).trimStart();
}

/** What the manager has said, leaving out the follow-ups among the first `heard` messages. */
export function managerMessages(
  { id, messages }: Session,
  heard = 1,
): { packet: string; followUps: (Message & { text: string })[] } {
  const read = (message: Message | undefined): string =>
    message ? reveal(fs.readFileSync(sessionPath(id, message.file), "utf8")).trim() : "";
  const followUps = messages.slice(Math.max(1, heard)).map((message) => ({
    ...message,
    text: read(message),
    reasons: message.reasons.filter(({ code }) => code !== "needs_clarification"),
  }));
  return { packet: read(messages[0]), followUps };
}
