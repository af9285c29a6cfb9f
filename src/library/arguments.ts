// What the library uses itself, and so cannot leave to the supervisor's schemas. Its callers may have no types.
import { UserError } from "../system/errors.ts";

const OWN_OPTIONS: Record<string, [expected: string, fits: (value: unknown) => boolean]> = {
  cwd: ["a string", (value) => typeof value === "string"],
  file: ["a string", (value) => typeof value === "string"],
  detach: ["true or false", (value) => typeof value === "boolean"],
  timeout: ["a number of seconds", (value) => typeof value === "number" && value >= 0],
  signal: ["an AbortSignal", (value) => value instanceof AbortSignal],
  onEvent: ["a function", (value) => typeof value === "function"],
};

export function checkString(value: unknown, name: string): string {
  if (typeof value !== "string") throw wrongType(name, "a string");
  return value;
}

export function checkOptions<T extends object>(options: T): T {
  if (typeof options !== "object" || options === null || Array.isArray(options))
    throw wrongType("options", "an object");
  const given = new Map(Object.entries(options));
  for (const [name, [expected, fits]] of Object.entries(OWN_OPTIONS))
    if (given.get(name) !== undefined && !fits(given.get(name))) throw wrongType(name, expected);
  return options;
}

function wrongType(name: string, expected: string): UserError {
  return new UserError(`\`${name}\` must be ${expected}.`, "docs/library.md lists each call's arguments.");
}
