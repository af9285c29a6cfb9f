import { shellWord } from "../system/text.ts";

type Flag = string | number | boolean | string[] | undefined;

/** A `csa` command for the manager to run. A list repeats its flag, and one that is false or absent is left out. */
export function commandLine(words: string[], flags: Record<string, Flag>): string {
  const given = Object.entries(flags).flatMap(([name, value = false]) => {
    if (typeof value === "boolean") return value ? [`--${name}`] : [];
    return [value].flat().flatMap((each) => [`--${name}`, `${each}`]);
  });
  return ["csa", ...words, ...given].map(shellWord).join(" ");
}

/** Whether the last line of a brief can hold it whole. */
export function fitsBrief(command: string): boolean {
  return Buffer.byteLength(command) <= 300 && !command.includes("\n");
}
