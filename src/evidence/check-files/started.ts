import { posix } from "node:path";
import type { Launch, Place } from "./launch.ts";
import { launchedBy, runsInput } from "./programs.ts";
import { readShell } from "./shell.ts";

type Repository = Omit<Place, "folder">;
/** A launch, with the folder that it happens in. */
type Placed = [launch: Launch, folder: string];

const KEYWORD = /^(?:if|then|elif|else|while|until|do|!|\{|export|local|readonly)$/;
const VARIABLE = /\$\{([^}]*)\}/g;
const ROOT = /^\$\{(?:CSA_PROJECT_ROOT|GIT_WORK_TREE)\}(?=\/|$)/;
/** A script that runs itself with ever more arguments has no end. Past this, every path counts. */
const MOST_LAUNCHES = 20_000;
const MOST_WORDS = 200;

/** Globs for the files that these commands start. What a started script goes on to run is the code under test. */
export function startedFiles(commands: readonly string[], repository: Repository): string[] {
  const read = (path: string): string | undefined =>
    /^\.\.(?:\/|$)|^\/|[*\0]/.test(path) ? undefined : repository.read(path);
  const queue = new Map(commands.map((script): [string, Placed] => [script, [{ script }, "."]]));
  const files: string[] = [];
  for (const [launch, from] of queue.values()) {
    if (queue.size > MOST_LAUNCHES) return ["."];
    if ("file" in launch) {
      files.push(resolve(from, launch.file));
      continue;
    }
    const folder = resolve(from, launch.folder ?? ".");
    const next =
      "script" in launch ? inScript(launch.script, folder) : inCommand(launch.words, { ...repository, read, folder });
    for (const placed of next) queue.set(JSON.stringify(placed), placed);
  }
  // A bare `*` stands for a word that cannot be known, and `.` for no file.
  return files.filter((file) => /[^*/.]/.test(file)).map((file) => `./${file}`);
}

function inScript(script: string, start: string): Placed[] {
  const launches: Placed[] = [];
  const variables = new Map<string, string[]>([["PWD", ["."]]]);
  const expand = (word: string): string[] => {
    const whole = /^\$\{(\w+)\}$/.exec(word)?.[1] ?? "";
    return (
      variables.get(whole) ?? [
        word.replace(VARIABLE, (written, name: string) => variables.get(name)?.[0] ?? written).slice(0, 4096),
      ]
    );
  };
  const outer: string[] = [];
  let folder = start;
  let previous = start;
  for (const step of readShell(script)) {
    if (step === "(") outer.push(folder);
    else if (step === ")") folder = outer.pop() ?? folder;
    else {
      const words = step.words.slice(0, MOST_WORDS).flatMap(expand);
      while (KEYWORD.test(words[0] ?? "") || /^\w+=/.test(words[0] ?? "")) {
        const [name = "", ...value] = words.shift()?.split("=") ?? [];
        if (value.length > 0) variables.set(name, value.join("=").split(" ", MOST_WORDS));
      }
      const [program = "", ...rest] = words;
      if (program === "for") variables.set(rest[0] ?? "", rest.slice(2, MOST_WORDS));
      else if (/^(?:cd|pushd|popd)$/.test(program)) {
        const target = rest.find((word) => !word.startsWith("-"));
        [previous, folder] = [folder, target === undefined ? previous : resolve(folder, target)];
      } else if (program) {
        // A loop's variable stands for each of its values in turn.
        const turns = step.words.some((word) => expand(word).length > 1) ? words.map((file): Launch => ({ file })) : [];
        const fed = words.some((word, at) => runsInput(posix.basename(word), words.slice(at + 1)));
        const input = fed ? step.input.flatMap(expand).map((file) => ({ file })) : [];
        const each = runsInput(posix.basename(program), []) || step.words.at(-words.length) !== program ? turns : [];
        for (const launch of [{ words }, ...input, ...each]) launches.push([launch, folder]);
      }
    }
  }
  return launches;
}

function inCommand(given: string[], place: Place): Placed[] {
  const [program, ...words] = given.slice(
    Math.max(
      0,
      given.findIndex((word) => !/^\w+=/.test(word)),
    ),
  );
  if (!program) return [];
  // A bare name is looked up on a PATH that may lead into the repository.
  const named = place.changed.filter((path) => posix.basename(path) === program).map((path) => `/${path}`);
  const own = program.includes("/") || /\.\w+$/.test(program) ? [program, ...named] : named;
  const name = posix.basename(program).replace(/(?<=.)@.*/, "");
  const launches = [...own.map((file) => ({ file })), ...launchedBy(name, words, place)];
  return launches.map((launch) => [launch, place.folder]);
}

/** A leading slash stands for the repository root, and an unknown folder for any. */
function resolve(folder: string, path: string): string {
  const rooted = path.replace(ROOT, "/");
  if (rooted.startsWith("${")) return posix.join("**", rooted.replace(/^[^/]*(?:\/\.\.)*/, ".").replace(VARIABLE, "*"));
  const base = rooted.startsWith("/") ? "." : folder;
  return posix.join(base, base === "**" ? rooted.replace(/^(?:\.\.\/?)+/, "") : rooted).replace(VARIABLE, "*");
}
