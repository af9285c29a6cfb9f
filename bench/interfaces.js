// The same task through MCP and through the library, each beside the command.
import assert from "node:assert/strict";
import { libraryCaller, mcpCaller } from "./callers.js";
import { createRepository, PACKET } from "./repository.js";
import { runCsa } from "./runners.js";
import { createUser } from "./user.js";

export const INTERFACE_ROWS = [
  { name: "mcp", rounds: 15, ...beside("a call to a running MCP server", mcpCaller, { prompt: PACKET }) },
  { name: "library", rounds: 15, ...beside("a program that uses the library", libraryCaller, PACKET) },
];

function beside(how, caller, argument) {
  return {
    title: `One checked task, by ${how}`,
    peer: "csa run",
    async prepare(scratch) {
      const [user, repository] = [createUser(scratch), await createRepository(scratch, 100)];
      const inRepository = user({ cwd: repository.root });
      const call = await caller(inRepository);
      const trial = async () => {
        await repository.advance();
        const { session, decision, durationMs } = await call("run", argument);
        assert.equal(decision, "approve");
        const { stdout } = await inRepository("csa", ["session", "result", "--json", session]);
        await repository.assertDone(JSON.parse(stdout).commit);
        return durationMs;
      };
      return [trial, async () => (await runCsa(user, repository)).durationMs];
    },
  };
}
