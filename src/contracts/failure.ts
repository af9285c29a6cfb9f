/** Why a tool gave up, as told by its own typed events. What an agent prints is never the source. */
export interface ToolFailure {
  /** `forgotten`: the tool no longer has the conversation that it was asked to resume. `budget`: it stopped at the cost it was given. */
  kind: "login" | "quota" | "provider" | "context" | "forgotten" | "budget" | "other";
  message: string;
}

/** Whether the fault lies with the account or the service, so that another tool may well succeed. */
export function isOutage(failure: ToolFailure | undefined): boolean {
  return failure?.kind === "login" || failure?.kind === "quota" || failure?.kind === "provider";
}
