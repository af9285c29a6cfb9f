import { posix } from "node:path";
import { type Launch, type Placed, resolve, VARIABLE } from "./launch.ts";
import { runsInput } from "./programs.ts";
import { readShell, type Simple } from "./shell.ts";

/** A loop's variable has several values. */
type Variables = Map<string, string[]>;

const KEYWORD = /^(?:if|then|elif|else|while|until|do|!|\{|export|local|readonly)$/;
/** These bound a script that runs itself with ever more arguments, or doubles a variable on each line. */
const MOST_WORDS = 200;
const LONGEST_WORD = 4096;

/** The commands of a script, each with its variables filled in and the folder that it runs in. */
export function commandsIn(script: string, start: string, which: "all" | "delegated" = "all"): Placed[] {
  const launches: Placed[] = [];
  const variables: Variables = new Map([["PWD", ["."]]]);
  const outer: string[] = [];
  let [folder, previous] = [start, start];
  for (const step of readShell(script)) {
    if (step === "(") outer.push(folder);
    else if (step === ")") folder = outer.pop() ?? folder;
    else {
      for (const { words, input } of turnsOf(step, variables)) {
        const [program = "", ...rest] = afterAssignments(words, variables);
        if (program === "for") variables.set(rest[0] ?? "", rest.slice(2));
        else if (/^(?:cd|pushd|popd)$/.test(program)) {
          const target = rest.find((word) => !word.startsWith("-"));
          [previous, folder] = [folder, target === undefined ? previous : resolve(folder, target)];
        } else if (
          program &&
          (which === "all" || (outer.length === 0 && !step.captured && delegates([program, ...rest])))
        ) {
          const isRun = (word: string, at: number): boolean => runsInput(posix.basename(word), words.slice(at + 1));
          const fed = input.length > 0 && words.some(isRun) ? input.map((file): Launch => ({ file })) : [];
          for (const launch of [{ words: [program, ...rest] }, ...fed]) launches.push([launch, folder]);
        }
      }
    }
  }
  return launches;
}

/** A script leaves its verdict to what it sources, or runs with no input of its own. What it feeds is the code under test. */
function delegates(words: string[]): boolean {
  const path = words.findIndex((word) => /[./]/.test(word));
  return (
    /^(?:\.|source)$/.test(words[0] ?? "") ||
    path < 0 ||
    words.slice(path + 1).every((word) => /^(?:-|\$\{[@*]\}$|$)/.test(word))
  );
}

/** The command once for each turn of the loop that it is in. */
function turnsOf({ words, input }: Simple, variables: Variables): Simple[] {
  const used = [...[...words, ...input].join(" ").matchAll(VARIABLE)].map(([, name = ""]) => variables.get(name));
  const length = used.reduce((most, values) => Math.max(most, values?.length ?? 1), 1);
  return Array.from({ length }, (_, turn) => {
    const valueOf = (written: string, name: string): string => {
      const values = variables.get(name) ?? [];
      return values[turn % values.length] ?? written;
    };
    const fill = (word: string): string[] => {
      const filled = word.replace(VARIABLE, valueOf).slice(0, LONGEST_WORD);
      return /^\$\{\w+\}$/.test(word) ? filled.split(" ") : [filled];
    };
    return { words: words.flatMap(fill).slice(0, MOST_WORDS), input: input.flatMap(fill) };
  });
}

function afterAssignments(words: string[], variables: Variables): string[] {
  for (const [at, word] of words.entries()) {
    const [, name, value = ""] = /^(\w+)=(.*)/s.exec(word) ?? [];
    if (name) variables.set(name, [value]);
    else if (!KEYWORD.test(word)) return words.slice(at);
  }
  return [];
}
