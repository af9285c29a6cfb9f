/** Anthropic's Messages API, as far as Claude Code uses it. */
export const messages = {
  path: /^\/v1\/messages$/,

  read(body, headers) {
    return {
      model: body.model,
      effort: body.output_config?.effort,
      key: headers["x-api-key"],
      history: body.messages.flatMap(({ role, content }) =>
        blocks(content).map((block) =>
          block.type === "tool_result"
            ? { from: "shell", text: blocks(block.content).map(textOf).join("\n") }
            : { from: role, text: textOf(block) },
        ),
      ),
    };
  },

  shell: (command) => ({ name: "Bash", input: { command } }),
  readFile: (file_path) => ({ name: "Read", input: { file_path } }),
  writeFile: (file_path, content) => ({ name: "Write", input: { file_path, content } }),

  events({ id, model, call, text, usage }) {
    const counts = {
      input_tokens: usage.input - usage.cached,
      cache_read_input_tokens: usage.cached,
      cache_creation_input_tokens: 0,
      output_tokens: usage.output,
    };
    const [block, delta] = call
      ? [
          { type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text },
        ];
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage: counts };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage: counts },
      { type: "message_stop" },
    ];
  },
};

function blocks(content) {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}

function textOf(block) {
  return block.text ?? JSON.stringify(block.input ?? {});
}
