import * as z from "zod";
import { UserError } from "../../system/errors.ts";
import { parseToml } from "../../system/toml.ts";
import { validate } from "../validate.ts";

const field = z.union([z.string(), z.array(z.string())], "expected a string or a list of strings").optional();

export const packetSchema = z
  .strictObject({
    objective: field.describe("What to do"),
    input: field.describe("What the agent needs to know"),
    output_format: field.describe("What to hand back"),
    scope: field.describe("Paths and globs that may change, paths that may not, and other limits"),
    done_when: field.describe("Criteria, one for each line or item"),
  })
  .meta({ title: "Packet", description: "A task for an agent" });

type Key = keyof z.infer<typeof packetSchema>;

/** Spellings are compared in lower case, with letters only. */
const FIELDS: { key: Key; heading: string; spelling: RegExp }[] = [
  { key: "objective", heading: "OBJECTIVE", spelling: /^objectives?$/ },
  { key: "input", heading: "INPUT", spelling: /^(?:inputs?|inputcontext|context)$/ },
  { key: "output_format", heading: "OUTPUT FORMAT", spelling: /^(?:outputs?|outputformat)$/ },
  { key: "scope", heading: "SCOPE", spelling: /^scope(?:boundaries|boundary)?$/ },
  { key: "done_when", heading: "DONE WHEN", spelling: /^donewhen$/ },
];

const ASSIGNMENT = /^[ \t]{0,40}["']?([\w -]{1,40})["']?[ \t]{0,40}=[ \t]{0,40}["'[]/;
const FIX = `A TOML packet has the keys ${FIELDS.map(({ key }) => key).join(", ")}, each a string or a list of strings.`;

/** By its name, or by opening as TOML does and assigning a field: read as plain text, it would lose its criteria. */
export function isToml(text: string, file: string | undefined): boolean {
  if (file?.toLowerCase().endsWith(".toml")) return true;
  const lines = text.split("\n");
  const first = lines.map((line) => line.trim()).find((line) => line && !line.startsWith("#")) ?? "";
  const assignsField = (line: string): boolean => keyOf(ASSIGNMENT.exec(line)?.[1] ?? "") !== undefined;
  if (assignsField(first)) return true;
  return (ASSIGNMENT.test(first) || /^\[[\w.-]+\]$/.test(first)) && lines.some(assignsField);
}

export function readToml(source: string): { text: string; scope: string[]; doneWhen: string[] } {
  const parsed = parseToml(source);
  if (!parsed.ok) throw new UserError(`The packet is not valid TOML: ${parsed.problem}`, FIX);
  const checked = validate(packetSchema, respelled(parsed.value));
  if (!checked.ok) throw new UserError(`The packet is not valid: ${checked.problem}.`, FIX);

  const fields = checked.value;
  const values = (key: Key): string[] => [fields[key] ?? []].flat().filter((value) => value.trim());
  const sections = FIELDS.filter(({ key }) => values(key).length > 0).map(({ key, heading }) => {
    const value = fields[key];
    return `${heading}:\n${typeof value === "string" ? value.trimEnd() : bullets(values(key))}\n`;
  });
  return { text: sections.join("\n"), scope: values("scope"), doneWhen: values("done_when") };
}

export function bullets(values: string[]): string {
  return values.map((value) => `- ${value.trim().replaceAll("\n", "\n  ")}`).join("\n");
}

function respelled(table: Record<string, unknown>): Record<string, unknown> {
  const fields = new Map<string, unknown>();
  for (const [written, value] of Object.entries(table)) {
    const key = keyOf(written) ?? written;
    if (fields.has(key)) throw new UserError(`The packet gives ${key} twice, in two spellings.`, "Keep one of them.");
    fields.set(key, value);
  }
  return Object.fromEntries(fields);
}

function keyOf(written: string): Key | undefined {
  const letters = written.toLowerCase().replace(/[ _-]/g, "");
  return FIELDS.find(({ spelling }) => spelling.test(letters))?.key;
}
