// Scripted agents that tell what they do as Claude Code would, one tool call and 1,000 tokens at a time.
const CALLS = String.raw`
calls() {
  printf '{"type":"assistant","message":{"id":"%s","content":[{"type":"tool_use","name":"Bash","input":{"command":"%s"}}],"usage":{"input_tokens":1000,"output_tokens":0}}}\n' "$1" "$1"
}
`;

/** A project whose author is such an agent, at $0.25 for each call. */
export async function withTalker(project, script, { config, ...options } = {}) {
  const p = await project({ ...options, config: { ...config, run: { ...config?.run, tool: "claude-code" } } });
  const talker = { ...p.agent("talker", CALLS + script), price: { input: 250, output: 0 }, env: ["ACME_TOKEN"] };
  p.configure({ ...p.config, tools: { ...p.config.tools, "claude-code": talker } });
  return p;
}

/** For a batch whose tasks are named Wait, Ask or anything else. Tasks that run at once would share `told`'s file. */
export const BY_NAME = `case $(head -n 1 "$CSA_SESSION_DIR/../packet-1.md") in
  Wait) hold; say success ;;
  Ask) ask "Which port?" ;;
  *) say success ;;
esac`;
