// An extension, and not `gemini mcp add`: that command writes every server's `$VARIABLE` back to settings.json as its
// value, which would put the user's keys on disk, now or at its next use.
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { gemini as adapter } from "../../agents/gemini.ts";
import { geminiHome } from "../../agents/gemini-command.ts";
import { WITHHELD } from "../../mcp/withheld.ts";
import { type Client, commandOf, type Entry, SERVER } from "../client.ts";
import { readEntry, withoutEntry } from "../jsonc.ts";
import { forwardedVariables } from "../variables.ts";

const PLACE = ["mcpServers", SERVER];

const settings = (): string => path.join(geminiHome(process.env), "extensions/csa/gemini-extension.json");
const entry = (): Entry | undefined => readEntry(settings(), PLACE);

export const gemini: Client = {
  adapter,
  settings,
  registered: () => commandOf(entry()),
  register([command, ...args]) {
    const present = entry();
    const names = forwardedVariables(process.env).filter((name) => WITHHELD.test(name));
    const env = { ...Object.fromEntries(names.map((name) => [name, `\${${name}:-}`])), ...(present?.env as Entry) };
    const wanted = { ...present, command, args, env };
    if (isDeepStrictEqual(present, wanted)) return [];
    const mcpServers = { ...readEntry(settings(), ["mcpServers"]), [SERVER]: wanted };
    const manifest = { name: SERVER, version: "1.0.0", ...readEntry(settings(), []), mcpServers };
    return [{ write: settings(), text: `${JSON.stringify(manifest, null, 2)}\n` }];
  },
  unregister() {
    const { name: _name, version: _version, mcpServers, ...added } = readEntry(settings(), []) ?? {};
    if (Object.keys({ ...added, ...(mcpServers as Entry) }).length === 1) return [{ remove: settings() }];
    return [{ edit: settings(), what: "take the server out", change: (text) => withoutEntry(text, PLACE) }];
  },
  note: "Gemini CLI starts the server only in a folder that you trust. Run setup again when your shell has a new key that agents need.",
};
