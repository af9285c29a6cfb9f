import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { codex as adapter, codexHome, inlineToml } from "../../agents/codex.ts";
import { UserError } from "../../system/errors.ts";
import { parseToml } from "../../system/toml.ts";
import { type Client, commandOf, type Entry, readOwn, SERVER, unreadable } from "../client.ts";
import type { Step } from "../steps.ts";
import { forwardedVariables } from "../variables.ts";

const DEFAULTS = {
  tool_timeout_sec: 300,
  // Where nobody can be asked, as in `codex exec`, every call would be refused.
  default_tools_approval_mode: "approve",
  // The one tool that acts beyond this machine.
  tools: { pr: { approval_mode: "prompt" } },
};

const settings = (): string => path.join(codexHome(process.env), "config.toml");
const entry = (): Entry | undefined => entryIn(readOwn(settings()) ?? "");
const remove: Step = { run: ["codex", "mcp", "remove", SERVER] };

export const codex: Client = {
  adapter,
  settings,
  registered: () => commandOf(entry()),
  register(line) {
    const present = entry();
    const { command: _command, args: _args, ...own } = present ?? {};
    const names = new Set([...[own.env_vars ?? []].flat(), ...forwardedVariables(process.env)]);
    // Where the user has approvals of their own for some tools, approving the rest would take in `pr`.
    const defaults = own.tools ? { tool_timeout_sec: DEFAULTS.tool_timeout_sec } : DEFAULTS;
    const wanted = { ...(own.env_vars ? {} : defaults), ...own, env_vars: [...names] };
    if (isDeepStrictEqual(commandOf(present), line) && isDeepStrictEqual(own, wanted)) return [];
    const what = `set ${Object.keys(wanted).join(", ")}`;
    const whole = { command: line[0], args: line.slice(1), ...wanted };
    const inPlace = (text: string): string => withChanged(text, present ?? {}, whole);
    // Its command can only replace an entry, and drops the comments in and above it.
    if (present && holds(inPlace(readOwn(settings()) ?? ""), whole))
      return [{ edit: settings(), what, change: inPlace }];
    // It has no flag for any of these keys.
    return [
      ...(present ? [remove] : []),
      { run: ["codex", "mcp", "add", SERVER, "--", ...line] },
      { edit: settings(), what, change: (text) => withKeys(text, wanted) },
    ];
  },
  unregister: () => [remove],
  note: "Codex calls csa's tools without asking, but for `pr`. Run setup again when your shell has a new variable that agents or checks need.",
};

function entryIn(text: string): Entry | undefined {
  const parsed = parseToml(text);
  if (!parsed.ok) unreadable(settings(), "TOML 1.0");
  const found = (parsed.value.mcp_servers as Record<string, Entry> | undefined)?.[SERVER];
  // The parser marks its tables and arrays with symbols.
  return found && JSON.parse(JSON.stringify(found));
}

function holds(text: string, wanted: Entry): boolean {
  return parseToml(text).ok && isDeepStrictEqual(entryIn(text), wanted);
}

/** Right only for an entry under a header of its own, with each key that changes on one line. */
function withChanged(text: string, present: Entry, wanted: Entry): string {
  const section = /^(\[mcp_servers\.csa\].*(\r?\n))((?:(?!\[).*(?:\2|$))*)/m;
  return text.replace(section, (_, header, eol, body: string) => {
    const lines = body.split(eol);
    for (const [key, value] of Object.entries(wanted)) {
      if (isDeepStrictEqual(present[key], value)) continue;
      const index = lines.findIndex((line) => line.startsWith(`${key} =`));
      lines.splice(Math.max(0, index), index < 0 ? 0 : 1, `${key} = ${inlineToml(value)}`);
    }
    return header + lines.join(eol);
  });
}

/** Codex has just written the entry: under a header of its own, or inline if the user's other servers are. */
function withKeys(text: string, keys: Entry): string {
  const pairs = Object.entries(keys).map(([key, value]) => `${key} = ${inlineToml(value)}`);
  const lines = (eol: string): string => pairs.map((pair) => pair + eol).join("");
  const header = /^\[mcp_servers\.csa\](\r?\n)command = .*\1args = .*\1/m;
  const changed = header.test(text)
    ? text.replace(header, (written, eol) => written + lines(eol))
    : text.replace(/\bcsa = \{ command = .*?"mcp".*?\]/, (written) => [written, ...pairs].join(", "));
  if (entryIn(changed)?.env_vars) return changed;
  throw new UserError(
    `The server's entry in ${settings()} is in a form that cannot be added to.`,
    "Register it by hand, as docs/managers.md shows.",
  );
}
