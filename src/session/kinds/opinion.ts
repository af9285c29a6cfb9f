// A review or a debate: a session that gives an opinion, and has no work of its own.
import type { Statement } from "../../contracts/debate.ts";
import type { Change } from "../../contracts/evidence.ts";
import type { ReviewJson } from "../../contracts/opinion-json.ts";
import type { Kind } from "../../contracts/task.ts";

export interface Opinion extends ReviewJson {
  change: Change;
  /** The command that asks for the same again. */
  command: string;
  statements: Statement[];
  /** The next command, where that concerns the session that was judged or the run that mends the findings. */
  next?: string;
}

export type OpinionEvent =
  /** What the review or debate is about. */
  | { type: "scoped"; about: Omit<Opinion, "statements" | "fix" | "next"> }
  | { type: "round_started"; round: number }
  | { type: "argued"; statement: Statement }
  /** The findings or the transcript, as a file for the manager. */
  | { type: "written_up"; file: string }
  | { type: "concluded"; next: string; fix?: Opinion["fix"] }
  /** In the record of the session that was judged: a review has taken back its approval. */
  | { type: "withdrawn"; review: string };

interface Effect {
  opinion?: Opinion;
  state?: "running";
  stage?: "debating";
  artifacts?: string[];
  approval?: undefined;
}

export function opinionEffect(opinion: Opinion | undefined, event: OpinionEvent): Effect {
  switch (event.type) {
    case "scoped":
      return { opinion: { ...event.about, statements: [], fix: null } };
    case "round_started":
      return { state: "running", stage: "debating" };
    case "argued":
      return { opinion: opinion && { ...opinion, statements: [...opinion.statements, event.statement] } };
    case "written_up":
      return { artifacts: [event.file] };
    case "concluded":
      return { opinion: opinion && { ...opinion, next: event.next, fix: event.fix ?? null } };
    case "withdrawn":
      return { approval: undefined };
  }
}

export function isOpinion({ kind }: { kind: Kind }): boolean {
  return kind === "review" || kind === "debate";
}
