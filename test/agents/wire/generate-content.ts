/** Google's Gemini API, as far as Gemini CLI uses it. */
export const generateContent = {
  path: /^\/v1beta\/models\/[^/]+:streamGenerateContent$/,

  read(body, headers, path) {
    return {
      model: /models\/(.+):/.exec(path)[1],
      key: headers["x-goog-api-key"],
      tools: body.tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name)),
      history: body.contents.flatMap(({ role, parts }) =>
        parts.map(({ text, functionCall, functionResponse }) =>
          functionResponse
            ? { from: "shell", text: functionResponse.response.output ?? functionResponse.response.error }
            : { from: role === "model" ? "assistant" : role, text: text ?? JSON.stringify(functionCall.args) },
        ),
      ),
    };
  },

  shell: (command) => ({ name: "run_shell_command", input: { command } }),
  readFile: (file_path) => ({ name: "read_file", input: { file_path } }),
  writeFile: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),

  events({ call, text, usage }) {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text };
    const usageMetadata = {
      promptTokenCount: usage.input,
      cachedContentTokenCount: usage.cached,
      candidatesTokenCount: usage.output - usage.reasoning,
      thoughtsTokenCount: usage.reasoning,
      totalTokenCount: usage.input + usage.output,
    };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }], usageMetadata }];
  },
};
