import { posix } from "node:path";

/** One thing that a command sets going. Paths are relative to the folder that it runs in. */
export type Launch = ({ file: string } | { words: string[]; folder?: string } | { script: string; folder?: string }) & {
  /** Whether it happens inside a script that a check started. */
  inner?: boolean;
};

/** A launch, with the folder that it happens in. */
export type Placed = [launch: Launch, folder: string];

export interface Place {
  /** The folder that the command runs in. */
  folder: string;
  /** The changed paths, which are the only ones that matter. */
  changed: readonly string[];
  /** Reads a file by its path from the repository root. */
  read(path: string): string | undefined;
}

export interface Arguments {
  /** Each option with its value, if it takes one. */
  options: [name: string, value: string][];
  /** From the first word that is no option. */
  rest: string[];
}

export const VARIABLE = /\$\{([^{}]*)\}/g;

/** A glob from the repository root. A leading slash stands for the root, and an unknown folder for any. */
export function resolve(folder: string, path: string): string {
  const rooted = path.replace(/^\$\{(?:CSA_PROJECT_ROOT|GIT_WORK_TREE)\}(?=\/|$)/, "/");
  const base = rooted.startsWith("${") ? "**" : rooted.startsWith("/") ? "." : folder;
  const below = base === "**" ? rooted.replace(/^(?:\$\{[^/]*\/?)?(?:\.\.(?:\/|$))*/, "") : rooted;
  return posix.join(base, below).replace(VARIABLE, "*");
}

export function readArguments(words: string[], takesValue: RegExp): Arguments {
  const options: Arguments["options"] = [];
  let at = 0;
  for (let word = words[0]; word && /^[-+]./.test(word); word = words[++at]) {
    const [name = "", ...value] = word.split("=");
    options.push([name, value.length === 0 && takesValue.test(name) ? (words[++at] ?? "") : value.join("=")]);
  }
  return { options, rest: words.slice(at) };
}

/** The same, for a program that takes options after its operands too. What follows `--` is not its own. */
export function readMixed(words: string[], takesValue: RegExp): Arguments {
  const all: Arguments = { options: [], rest: [] };
  for (let left = words.includes("--") ? words.slice(0, words.indexOf("--")) : words; left.length > 0; ) {
    const { options, rest } = readArguments(left, takesValue);
    all.options.push(...options);
    all.rest.push(...rest.slice(0, 1));
    left = rest.slice(1);
  }
  return all;
}

export function valuesOf({ options }: Arguments, names: RegExp): string[] {
  return options.filter(([name]) => names.test(name)).map(([, value]) => value);
}

/** A pattern for exactly these words. */
export function oneOf(words: string): RegExp {
  return new RegExp(`^(?:${words.trim().split(/\s+/).join("|")})$`);
}
