// Calls through MCP and through the library. Each answers with its result and its milliseconds.
import path from "node:path";
import { createInterface } from "node:readline";

/** The start of Node and the import are timed too. */
export function libraryCaller(user) {
  return async (name, ...args) => {
    const program = path.join(import.meta.dirname, "fixtures/library-user.js");
    const { stdout, durationMs } = await user("node", [program, name, JSON.stringify(args)]);
    return { ...JSON.parse(stdout), durationMs };
  };
}

/** A client starts its server once, and the server ends with the benchmark. */
export async function mcpCaller(user) {
  const server = user("csa", ["mcp"], { input: undefined, buffer: false, timeout: 0, reject: false });
  const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  let id = 0;
  async function request(method, params) {
    server.stdout.ref();
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    const { value } = await replies.next();
    for (const handle of [server, server.stdout, server.stderr]) handle.unref();
    return JSON.parse(value).result;
  }
  const clientInfo = { name: "bench", version: "1" };
  await request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
  return async (name, input) => {
    const start = performance.now();
    const { structuredContent, content, isError } = await request("tools/call", { name, arguments: input });
    const durationMs = performance.now() - start;
    if (isError) throw new Error(content[0].text);
    return { ...structuredContent, durationMs };
  };
}
