// Each run of an agent process, whatever its job: an author's attempt, a reviewer's, a debater's turn.
import type { Usage } from "../contracts/usage.ts";

export type AgentEvent =
  /** `log` is the name of its log, which also tells it from others that run at the same time. `retold`: it gets a transcript. */
  | { type: "agent_started"; log: string; job: string; number: number; tool: string; model?: string; retold: boolean }
  /** `usage` is its own, without that of its children. It reaches the session's total through other events. */
  | { type: "agent_ended"; log: string; usage: Usage; model?: string };

export interface AgentRun extends Omit<Extract<AgentEvent, { type: "agent_started" }>, "type"> {
  startedAt: string;
  /** Absent while it runs, and for good if its supervisor died. */
  endedAt?: string;
  usage?: Usage;
}

export function applyAgentEvent(runs: AgentRun[], event: AgentEvent & { at: string }): AgentRun[] {
  if (event.type === "agent_started") {
    const { type: _, at, ...run } = event;
    return [...runs, { ...run, startedAt: at }];
  }
  return runs.map((run) =>
    run.log === event.log ? { ...run, endedAt: event.at, usage: event.usage, model: event.model ?? run.model } : run,
  );
}
