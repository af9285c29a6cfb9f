import os from "node:os";
import { isDeepStrictEqual } from "node:util";
import { accountFile, claudeCode as adapter } from "../../agents/claude-code.ts";
import { type Client, commandOf, type Entry, SERVER } from "../client.ts";
import { readEntry } from "../jsonc.ts";
import type { Step } from "../steps.ts";

const settings = (): string => accountFile(os.homedir(), process.env);
const entry = (): Entry | undefined => readEntry(settings(), ["mcpServers", SERVER]);
const mcp = (verb: string, ...rest: string[]): Step => ({
  run: ["claude", "mcp", verb, "--scope", "user", SERVER, ...rest],
});

export const claudeCode: Client = {
  adapter,
  settings,
  registered: () => commandOf(entry()),
  register(line) {
    const [present, [command, ...args]] = [entry(), line];
    if (!present) return [mcp("add", "--", ...line)];
    if (isDeepStrictEqual(commandOf(present), line)) return [];
    return [mcp("remove"), mcp("add-json", JSON.stringify({ ...present, command, args }))];
  },
  unregister: () => [mcp("remove")],
  note:
    process.env.CLAUDE_CODE_OAUTH_TOKEN &&
    "Claude Code keeps CLAUDE_CODE_OAUTH_TOKEN from all that it starts. For Claude Code as an employee, run `claude auth login`.",
};
