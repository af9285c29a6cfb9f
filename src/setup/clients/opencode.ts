import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { opencode as adapter } from "../../agents/opencode.ts";
import { configFolder } from "../../agents/opencode-config.ts";
import { lstat } from "../../system/files.ts";
import { type Client, commandOf, type Entry, SERVER } from "../client.ts";
import { readEntry, withoutEntry, withValue } from "../jsonc.ts";

const PLACES = [
  ["mcp", SERVER],
  ["mcp", "servers", SERVER],
];

function files(): string[] {
  return ["opencode.json", "opencode.jsonc", "config.json"].map((name) => path.join(configFolder(process.env), name));
}

function entries(): { file: string; place: string[]; entry: Entry }[] {
  return files().flatMap((file) =>
    PLACES.flatMap((place) => {
      const entry = readEntry(file, place);
      return entry ? [{ file, place, entry }] : [];
    }),
  );
}

/** Its command can only add, and replaces an entry whole. */
export const opencode: Client = {
  adapter,
  settings: () => entries()[0]?.file ?? files().find(lstat) ?? path.join(configFolder(process.env), "opencode.json"),
  registered: () => commandOf(entries()[0]?.entry),
  register(line) {
    const [found] = entries();
    if (!found) return [{ run: ["opencode", "mcp", "add", SERVER, "--", ...line] }];
    if (isDeepStrictEqual(commandOf(found.entry), line)) return [];
    const change = (text: string): string => withValue(text, [...found.place, "command"], line);
    return [{ edit: found.file, what: "set the server's command", change }];
  },
  unregister: () =>
    entries().map(({ file, place }) => ({
      edit: file,
      what: "take the server out",
      change: (text) => withoutEntry(text, place),
    })),
};
