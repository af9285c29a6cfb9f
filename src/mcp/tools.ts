// The tools, whose arguments are the requests' fields under the names that the flags and the JSON have.
import * as z from "zod";
import { MAX_PACKET_BYTES } from "../contracts/limits.ts";
import { type Request, requestSchema } from "../contracts/request.ts";

export interface Tool {
  description: string;
  /** In camel case. */
  fields: Record<string, z.ZodType>;
  /** The argument that holds the request's text. */
  text?: string;
  readOnly?: true;
}

/** The server fills in the first four. No tool can turn confinement off, or send work to other machines. */
const WITHHELD = ["kind", "cwd", "text", "file", "observed", "newId", "unconfined", "cluster", "remote", "queue"];

const text = z.string().max(MAX_PACKET_BYTES);
const cd = z.string().optional().describe("The folder to act in, if not the project's");

function fieldsOf(kind: Request["kind"]): Tool["fields"] {
  const shape: Tool["fields"] = requestSchema.options.find((schema) => schema.shape.kind.value === kind)?.shape ?? {};
  return {
    ...Object.fromEntries(Object.entries(shape).filter(([name]) => !WITHHELD.includes(name))),
    ...(shape.session && { session: shape.session.isOptional() ? z.string().optional() : z.string() }),
    ...(shape.cwd && { cd, detach: z.boolean().optional().describe("Return at once") }),
  };
}

export const TOOLS = {
  run: {
    description:
      "Delegate a coding task. The runner checks the work and answers APPROVE, REJECT or ESCALATE. With `session`, follow up: answer questions, ask for changes or carry on.",
    text: "prompt",
    fields: { prompt: text.optional().describe("The objective and its context"), ...fieldsOf("run") },
  },
  wait: {
    description: "Wait for a session that is RUNNING or QUEUED. Call it again for as long as that is so.",
    fields: { session: z.string(), timeout: z.number().nonnegative().optional() },
    readOnly: true,
  },
  list: { description: "The repository's latest sessions.", fields: { cd }, readOnly: true },
  review: {
    description: "Have independent agents review one of: session, diff, commit, range, branch, files.",
    fields: fieldsOf("review"),
  },
  debate: {
    description: "Have two agents argue a design question, which may be about a session or plan.",
    text: "question",
    fields: { question: text, ...fieldsOf("debate") },
  },
  plan: {
    description: "Have an agent write a plan, changing nothing. Give the user its path to approve.",
    text: "goal",
    fields: { goal: text, ...fieldsOf("plan") },
  },
  implement: {
    description: "Carry out a plan's session once the user has approved it.",
    text: "prompt",
    fields: { prompt: text.optional(), ...fieldsOf("implement") },
  },
  batch: {
    description:
      "Run a graph of tasks from `file`, or from `tasks`: TOML [[tasks]] with name, prompt, depends_on, scope, done_when.",
    text: "tasks",
    fields: { file: z.string().optional(), tasks: text.optional(), ...fieldsOf("batch") },
  },
  check: {
    description: "Put a small edit of your own through the checks: the uncommitted work, or commits.",
    fields: fieldsOf("check"),
  },
  decide: { description: "Settle an escalation, or discard work with reject.", fields: fieldsOf("decide") },
  land: { description: "Bring approved work into the checkout.", fields: fieldsOf("land") },
  pr: {
    description: "Push the branch, open its pull request and see it through review.",
    fields: fieldsOf("pr"),
  },
  kill: { description: "Stop a session, keeping its work.", fields: fieldsOf("kill") },
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof TOOLS;
