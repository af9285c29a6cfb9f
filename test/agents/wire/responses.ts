import { textOf } from "./chat-completions.ts";

/** OpenAI's Responses API, as far as Codex uses it. */
export const responses = {
  path: /^\/v1\/responses$/,

  read(body, headers) {
    return {
      model: body.model,
      effort: body.reasoning?.effort,
      key: headers.authorization?.replace("Bearer ", ""),
      history: body.input.flatMap((item) => {
        if (item.type === "function_call_output") return [{ from: "shell", text: textOf(item.output) }];
        if (item.type === "function_call") return [{ from: "assistant", text: item.arguments }];
        return item.type === "message" ? [{ from: item.role, text: textOf(item.content) }] : [];
      }),
    };
  },

  shell: (cmd) => ({ name: "exec_command", input: { cmd } }),

  /** Codex hands a long command back unfinished, and kills it if the model ends its turn instead of polling. */
  poll(output) {
    const running = /^Process running with session ID (\d+)$/m.exec(output);
    return running && { name: "write_stdin", input: { session_id: Number(running[1]), yield_time_ms: 60_000 } };
  },

  events({ id, call, text, usage }) {
    const item = call
      ? {
          type: "function_call",
          call_id: `call_${id}`,
          name: call.name,
          namespace: call.namespace,
          arguments: JSON.stringify(call.input),
        }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text }] };
    const counts = {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: usage.cached },
      output_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    };
    return [
      { type: "response.created", response: { id: `resp_${id}` } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: `resp_${id}`, usage: counts } },
    ];
  },
};
