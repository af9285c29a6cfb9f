import os from "node:os";
import { isDeepStrictEqual } from "node:util";
import { accountFile, claudeCode as adapter } from "../../agents/claude-code.ts";
import { type Client, commandOf, type Entry, SERVER } from "../client.ts";
import { readEntry } from "../jsonc.ts";
import type { Step } from "../steps.ts";

/** The one variable that a server gets only if it asks. */
const OWN_LOGIN = "CLAUDE_CODE_OAUTH_TOKEN";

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
    const login = process.env[OWN_LOGIN] && { [OWN_LOGIN]: `\${${OWN_LOGIN}:-}` };
    const wanted = { type: "stdio", ...present, command, args, env: { ...(login || {}), ...(present?.env as Entry) } };
    if (isDeepStrictEqual(present, wanted)) return [];
    if (!present && !login) return [mcp("add", "--", ...line)];
    return [...(present ? [mcp("remove")] : []), mcp("add-json", JSON.stringify(wanted))];
  },
  unregister: () => [mcp("remove")],
};
