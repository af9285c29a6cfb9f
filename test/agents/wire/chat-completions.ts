/** OpenAI's Chat Completions API, as far as OpenCode uses it. */
export const chatCompletions = {
  path: /^\/v1\/chat\/completions$/,

  read(body, headers) {
    return {
      model: body.model,
      effort: body.reasoning_effort,
      key: headers.authorization?.replace(/^Bearer ?/, ""),
      tools: body.tools?.map((tool) => tool.function.name),
      history: body.messages.map(({ role, content, tool_calls: calls }) => ({
        from: role === "tool" ? "shell" : role,
        text: calls?.[0].function.arguments ?? textOf(content),
      })),
    };
  },

  shell: (command) => ({ name: "bash", input: { command } }),
  readFile: (filePath) => ({ name: "read", input: { filePath } }),
  writeFile: (filePath, content) => ({ name: "write", input: { filePath, content } }),

  events({ id, call, text, usage }) {
    const invocation = call && { name: call.name, arguments: JSON.stringify(call.input) };
    const delta = call
      ? { tool_calls: [{ index: 0, id: `call_${id}`, type: "function", function: invocation }] }
      : { content: text };
    const counts = {
      prompt_tokens: usage.input,
      prompt_tokens_details: { cached_tokens: usage.cached },
      completion_tokens: usage.output,
      completion_tokens_details: { reasoning_tokens: usage.reasoning },
      total_tokens: usage.input + usage.output,
    };
    return [
      { choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
      { choices: [{ index: 0, delta: {}, finish_reason: call ? "tool_calls" : "stop" }], usage: counts },
    ];
  },
};

export function textOf(content) {
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");
}
