// The same task through MCP and through the library, each beside the command.
import assert from "node:assert/strict";
import path from "node:path";
import { createInterface } from "node:readline";
import { createRepository, PACKET } from "./repository.js";
import { runCsa } from "./runners.js";
import { createUser } from "./user.js";

export const INTERFACE_ROWS = [
  { name: "mcp", rounds: 15, ...beside("a call to a running MCP server", throughMcp) },
  { name: "library", rounds: 15, ...beside("a program that uses the library", throughLibrary) },
];

/** `open` gives the function that does the task once, and answers with its session's id and milliseconds. */
function beside(how, open) {
  return {
    title: `One checked task, by ${how}`,
    peer: "csa run",
    async prepare(scratch) {
      const [user, repository] = [createUser(scratch), await createRepository(scratch, 100)];
      const inRepository = user({ cwd: repository.root });
      const once = await open(inRepository);
      const trial = async () => {
        await repository.advance();
        const { session, durationMs } = await once();
        const { stdout } = await inRepository("csa", ["session", "result", "--json", session]);
        await repository.assertDone(JSON.parse(stdout).commit);
        return durationMs;
      };
      return [trial, async () => (await runCsa(user, repository)).durationMs];
    },
  };
}

/** The start of Node and the import are timed too. */
function throughLibrary(user) {
  return async () => {
    const { stdout, durationMs } = await user("node", [
      path.join(import.meta.dirname, "fixtures/library-user.js"),
      PACKET,
    ]);
    return { session: JSON.parse(stdout).session, durationMs };
  };
}

/** A client starts its server once, and the server ends with the benchmark. */
async function throughMcp(user) {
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
  return async () => {
    const start = performance.now();
    const { structuredContent, content } = await request("tools/call", { name: "run", arguments: { prompt: PACKET } });
    const durationMs = performance.now() - start;
    assert.equal(structuredContent?.decision, "approve", content[0].text);
    return { session: structuredContent.session, durationMs };
  };
}
