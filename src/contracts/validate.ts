import type * as z from "zod";
import { UserError } from "../system/errors.ts";
import { head, oneLine, some } from "../system/text.ts";
import type { Parsed } from "../system/toml.ts";

const MOST_PROBLEMS = 8;

/** Checks outside data against a schema. A problem names each key, what was expected and what was found. */
export function validate<T>(schema: z.ZodType<T>, data: unknown): Parsed<T> {
  const result = schema.safeParse(data, { reportInput: true });
  if (result.success) return { ok: true, value: result.data };
  return { ok: false, problem: result.error.issues.slice(0, MOST_PROBLEMS).map(describe).join("; ") };
}

/** The library passes on whatever options it is given, and one that is misspelt may be a bound that was meant. */
export function requireOptions<T>(schema: z.ZodType<T>, options: unknown): T {
  const parsed = validate(schema, options);
  if (parsed.ok) return parsed.value;
  throw new UserError(`The options cannot be used: ${parsed.problem}.`, "docs/library.md lists them.");
}

function describe(issue: z.core.$ZodIssue): string {
  const name = (...more: string[]): string => head(oneLine([...issue.path.map(String), ...more].join(".")), 80);
  if (issue.code === "unrecognized_keys") {
    const hint = issue.keys.some((key) => key !== key.toLowerCase()) ? " (keys are in lower case)" : "";
    return `unknown key ${some(issue.keys.map((key) => name(key)))}${hint}`;
  }
  if (issue.code === "custom") return `${name()} ${issue.message}`;
  if (issue.input === undefined) return `${name()} is missing`;
  const found = typeof issue.input === "string" ? ` (found "${head(oneLine(issue.input), 60)}")` : "";
  return `${name()}: ${issue.message}${found}`;
}
