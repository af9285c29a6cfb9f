import { nextForPlanOrBatch } from "./kinds/batch-view.ts";
import { nextAfterCheck } from "./kinds/check-view.ts";
import { isOpinion } from "./kinds/opinion.ts";
import { nextAfterOpinion } from "./kinds/opinion-view.ts";
import { nextAfterPullRequest } from "./kinds/pull-request.ts";
import { awaitsLanding, isDiscarded, type Session } from "./session.ts";

/** The command that ends the brief. */
export function nextCommand(session: Session): string {
  const { id, task } = session;
  const child = session.depth > 1;
  const unmergeable = session.ruling?.unmergeable;
  // These flags hold for one dispatch only.
  const { budget } = task.config.run;
  const flags = [
    (task.land || unmergeable) && "--land",
    session.confinement === "none" && "--no-sandbox",
    budget && `--budget ${budget}`,
  ];
  const followUp = [`csa run --session ${id}`, ...(child ? [] : flags.filter(Boolean))].join(" ");
  if (session.state !== "done") return `csa session wait ${id}`;
  if (isOpinion(session)) return nextAfterOpinion(session);
  if (isDiscarded(session)) return "csa session list";
  if (session.kind === "pr") return nextAfterPullRequest(session);
  if (task.check) return nextAfterCheck(session, task.check);
  const own = nextForPlanOrBatch(session);
  if (own) return own;
  if (session.approval && awaitsLanding(session)) return child || unmergeable ? followUp : `csa land ${id}`;
  if (session.ruling?.decision === "approve") return `${followUp} "<any further change>"`;
  switch (session.ruling?.reasons[0]?.code) {
    case "needs_clarification":
      return `${followUp} "<your answers>"`;
    case "review_unavailable":
    case "review_split":
    case "preexisting_failure":
      return child || !session.work ? followUp : `csa decide ${id} <approve|reject> --reason "<why>"`;
    case "timeout":
    case "budget_exceeded":
    case "cancelled":
    case "interrupted":
    case "agent_failed":
    case "needs_network":
      return followUp;
    default:
      return `${followUp} "<what to do next>"`;
  }
}
