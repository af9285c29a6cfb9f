// The steps in each tool's events. They are read apart from its news, so that an odd step cannot hide a failure or a cost.
import * as z from "zod";
import { type Step, subjectSchema } from "./steps.ts";

export type StepReader = (event: unknown) => Step[];

const text = z.string().catch("").default("");
const is = z.literal;

/** Text, or a list of blocks of which some have text. */
const blocksSchema = z
  .union([z.string(), z.array(z.object({ text })).transform((blocks) => blocks.map((block) => block.text).join("\n"))])
  .catch("");

function reading<Event>(schema: z.ZodType<Event>, steps: (event: Event) => Step[]): StepReader {
  return (line) => {
    const parsed = schema.safeParse(line);
    return parsed.success ? steps(parsed.data) : [];
  };
}

const claudeBlockSchema = z.object({
  type: text,
  text,
  name: text,
  input: subjectSchema,
  content: blocksSchema.default(""),
});

function claudeBlockSteps({ type, text: said, name, input, content }: z.infer<typeof claudeBlockSchema>): Step[] {
  if (type === "tool_use") return [{ called: name, on: input }];
  if (type === "tool_result") return [{ got: content }];
  return type === "text" ? [{ said }] : [];
}

export const claudeCodeSteps = reading(
  z.discriminatedUnion("type", [
    z.object({ type: z.enum(["assistant", "user"]), message: z.object({ content: z.array(claudeBlockSchema) }) }),
    z.object({ type: is("system"), subtype: is("api_retry"), error: text }),
    z.object({ type: is("result"), errors: z.array(text) }),
  ]),
  (event) => {
    if (event.type === "system") return [{ warned: `Retrying: ${event.error}` }];
    if (event.type === "result") return event.errors.map((warned) => ({ warned }));
    return event.message.content.flatMap(claudeBlockSteps);
  },
);

const codexItemSchema = z.discriminatedUnion("type", [
  z.object({ type: is("agent_message"), text }),
  z.object({ type: is("command_execution"), command: text, aggregated_output: text, exit_code: z.number().nullish() }),
  z.object({ type: is("file_change"), changes: z.array(z.object({ path: text })) }),
  z.object({ type: is("mcp_tool_call"), server: text, tool: text }),
  z.object({ type: is("web_search"), query: text }),
  z.object({ type: is("error"), message: text }),
]);

export const codexSteps = reading(
  z.discriminatedUnion("type", [
    z.object({ type: z.enum(["item.started", "item.completed"]), item: codexItemSchema }),
    z.object({ type: is("error"), message: text }),
  ]),
  (event): Step[] => {
    if (event.type === "error") return [{ warned: event.message }];
    const { item } = event;
    if (event.type === "item.started") {
      if (item.type === "mcp_tool_call") return [{ called: `${item.server}.${item.tool}` }];
      return item.type === "command_execution" ? [{ called: "shell", on: withoutShell(item.command) }] : [];
    }
    switch (item.type) {
      case "agent_message":
        return [{ said: item.text }];
      case "command_execution":
        return [{ got: `${item.aggregated_output.trimEnd()}${item.exit_code ? `\n[exit ${item.exit_code}]` : ""}` }];
      case "file_change":
        return [{ called: "edit", on: item.changes.map(({ path }) => path).join(", ") }];
      case "web_search":
        return [{ called: "search", on: item.query }];
      case "error":
        return [{ warned: item.message }];
      case "mcp_tool_call":
        return [];
    }
  },
);

/** Codex names each command as a call of the user's shell. */
function withoutShell(command: string): string {
  const [, quote, inner = command] = /^\S*sh -l?c (['"]?)(.*)\1$/s.exec(command) ?? [];
  return quote === '"' ? inner.replace(/\\(["\\$`])/g, "$1") : inner;
}

const messageSchema = z.object({ message: text }).optional().catch(undefined);

export const geminiSteps = reading(
  z.discriminatedUnion("type", [
    z.object({ type: is("message"), role: is("assistant"), content: text }),
    z.object({ type: is("tool_use"), tool_name: text, parameters: subjectSchema }),
    z.object({ type: is("tool_result"), output: text, error: messageSchema }),
    z.object({ type: is("error"), message: text }),
    z.object({ type: is("result"), error: z.object({ message: text }) }),
  ]),
  (event): Step[] => {
    if (event.type === "message") return [{ said: event.content, piece: true }];
    if (event.type === "tool_use") return [{ called: event.tool_name, on: event.parameters }];
    if (event.type === "tool_result") return [{ got: event.output || (event.error?.message ?? "") }];
    return [{ warned: event.type === "error" ? event.message : event.error.message }];
  },
);

/** OpenCode tells of a call only once it has ended. */
export const opencodeSteps = reading(
  z.discriminatedUnion("type", [
    z.object({ type: is("text"), part: z.object({ text }) }),
    z.object({
      type: is("tool_use"),
      part: z.object({ tool: text, state: z.object({ input: subjectSchema, output: text, error: text }) }),
    }),
    z.object({ type: is("error"), error: z.object({ name: text, data: messageSchema }) }),
  ]),
  (event): Step[] => {
    if (event.type === "text") return [{ said: event.part.text }];
    if (event.type === "error") return [{ warned: event.error.data?.message || event.error.name }];
    const { tool, state } = event.part;
    return [{ called: tool, on: state.input }, { got: state.output || state.error }];
  },
);

const acpResultSchema = z.array(z.object({ content: z.object({ text }).catch({ text: "" }) })).catch([]);

const acpUpdateSchema = z.discriminatedUnion("sessionUpdate", [
  z.object({ sessionUpdate: is("agent_message_chunk"), content: z.object({ text }) }),
  z.object({
    sessionUpdate: z.enum(["tool_call", "tool_call_update"]),
    toolCallId: text,
    status: text,
    title: text,
    rawInput: subjectSchema,
    content: acpResultSchema,
  }),
]);

/** Of the `update` in a notification of the Agent Client Protocol. */
export const acpSteps = reading(acpUpdateSchema, (update): Step[] => {
  if (update.sessionUpdate === "agent_message_chunk") return [{ said: update.content.text, piece: true }];
  const { sessionUpdate, toolCallId: id, status, title, rawInput = "", content } = update;
  const over = status === "completed" || status === "failed";
  // OpenCode announces a call by its tool's name alone, and says the rest in an update.
  const tells =
    sessionUpdate === "tool_call" ? status !== "pending" || rawInput || title.includes(" ") : rawInput && !over;
  return [
    ...(tells ? [{ called: title, on: title.includes(rawInput) ? undefined : rawInput, id }] : []),
    ...(over ? [{ got: content.map((each) => each.content.text).join("\n") }] : []),
  ];
});
