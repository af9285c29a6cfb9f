import type { Adapter } from "../agents/adapter.ts";
import { messageOf, UserError } from "../system/errors.ts";
import { readText } from "../system/files.ts";
import type { Step } from "./steps.ts";

/** The server's name in every client. */
export const SERVER = "csa";

export type Entry = Record<string, unknown>;

/** An agent CLI in the manager's seat. */
export interface Client {
  adapter: Adapter;
  /** The file that holds the server's entry. */
  settings(): string;
  /** The command line that is registered, if there is one. */
  registered(): unknown[] | undefined;
  /** No steps if it is registered so already. What else the user has put into the entry stays. */
  register(command: string[]): Step[];
  unregister(): Step[];
  /** What the user should know afterwards. */
  note?: string;
}

export function commandOf(entry: Entry | undefined): unknown[] | undefined {
  return entry && [entry.command, entry.args ?? []].flat();
}

/** A file of the tool's, or undefined if there is none. */
export function readOwn(file: string): string | undefined {
  try {
    return readText(file);
  } catch (error) {
    throw new UserError(`${file} cannot be read: ${messageOf(error)}.`, "Mend that, and run setup again.");
  }
}

/** The parser's own message is left out, as it quotes the file, which may hold a key. */
export function unreadable(file: string, format: string): never {
  throw new UserError(`${file} is not valid ${format}.`, "Correct it, and run setup again.");
}
