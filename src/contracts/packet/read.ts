import { UserError } from "../../system/errors.ts";
import { normalizeSaved } from "../../system/text.ts";
import { readDoneWhen } from "./done-when.ts";
import type { Entry } from "./entries.ts";
import { outline, outlineValue } from "./outline.ts";
import { readingOf } from "./readings.ts";
import { readScope } from "./scope.ts";
import { bullets, isToml, readToml } from "./toml.ts";
import type { Packet, PacketSource, Surroundings } from "./types.ts";

export function readPacket(source: PacketSource, surroundings: Surroundings): Packet {
  const saved = normalizeSaved(source.text);
  const toml = isToml(saved, source.file) ? readToml(saved) : undefined;
  const text = toml?.text ?? saved;
  if (!text.trim()) {
    throw new UserError("The packet is empty.", "Say what the agent should do, as an argument or with --prompt-file.");
  }

  const entries = toml ? valueEntries(toml.scope, toml.doneWhen) : outline(text);
  const all = [...entries, ...valueEntries(filled("--scope", source.scope), filled("--done-when", source.doneWhen))];
  const around = { ...surroundings, ...remembering(surroundings) };
  const under = (section: Entry["section"]): Entry[] => all.filter((entry) => entry.section === section);
  const { scope, readings } = readScope(under("scope"), around);
  const doneWhen = readDoneWhen(under("done_when"), around);
  return { text: withFlags(text, source), scope, doneWhen, readings: [...readings, ...doneWhen.map(readingOf)] };
}

function valueEntries(scope: string[], doneWhen: string[]): Entry[] {
  return [
    ...scope.flatMap((value) => outlineValue(value, "scope")),
    ...doneWhen.flatMap((value) => outlineValue(value, "done_when")),
  ];
}

/** An unset shell variable would otherwise remove a limit without a word. */
function filled(flag: string, values: string[]): string[] {
  if (values.every((value) => outlineValue(value, "scope").length > 0)) return values;
  throw new UserError(`A value of ${flag} is empty.`, "Give it a value, or leave the flag out.");
}

function withFlags(text: string, { scope, doneWhen }: PacketSource): string {
  const added = Object.entries({ SCOPE: scope, "DONE WHEN": doneWhen })
    .filter(([, values]) => values.length > 0)
    .map(([heading, values]) => `\n${heading}:\n${bullets(values)}\n`);
  return added.length === 0 || text.endsWith("\n") ? text + added.join("") : `${text}\n${added.join("")}`;
}

/** Each answer costs system calls, and a long packet repeats its questions. */
function remembering(around: Surroundings): Omit<Surroundings, "root"> {
  const once = (ask: (name: string) => boolean): ((name: string) => boolean) => {
    const answers = new Map<string, boolean>();
    return (name) => {
      if (!answers.has(name)) answers.set(name, name !== "" && name.length < 1024 && !name.includes("\0") && ask(name));
      return answers.get(name) === true;
    };
  };
  return { isProgram: once((name) => around.isProgram(name)), isPath: once((path) => around.isPath(path)) };
}
