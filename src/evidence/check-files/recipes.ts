import { posix } from "node:path";
import { normalizeSaved } from "../../system/text.ts";
import { type Launch, oneOf, type Place, readMixed, valuesOf } from "./launch.ts";

interface Recipe {
  names: string[];
  needs: string[];
  lines: string[];
}

interface Dialect {
  files: string[];
  folderOption: RegExp;
  fileOption: RegExp;
  /** Each captures a name, and then a value or what it needs. */
  variable: RegExp;
  header: RegExp;
  include: RegExp;
  reference: RegExp;
}

const MAKE: Dialect = {
  files: ["GNUmakefile", "makefile", "Makefile"],
  folderOption: oneOf("-C --directory"),
  fileOption: oneOf("-f --file --makefile"),
  variable: /^(?:export |override )?([\w.-]+)\s*[:?+!]{0,2}=(.*)/,
  header: /^([^\s#:][^#:]*)::?(.*)/,
  include: /^[-s]?include (.+)/,
  reference: /(?<!\$)\$[({]([\w.-]+)[)}]/g,
};

const JUST: Dialect = {
  files: ["justfile", "Justfile", ".justfile"],
  folderOption: oneOf("-d --working-directory"),
  fileOption: oneOf("-f --justfile"),
  variable: /^(?:export )?([\w-]+)\s*:=(.*)/,
  header: /^(?:alias |@)?([\w-]+)(?:\s[^:]*)?:=?(.*)/,
  include: /^import\?? ["'](.+)["']/,
  reference: /\{\{ *([\w-]+)(?:\(\))? *\}\}/g,
};

const MOST_EXPANSIONS = 4;
const LONGEST_LINE = 100_000;

export function makeRecipes(words: string[], place: Place): Launch[] {
  return follow(MAKE, words, place);
}

export function justRecipes(words: string[], place: Place): Launch[] {
  return follow(JUST, words, place);
}

function follow(dialect: Dialect, words: string[], place: Place): Launch[] {
  const read = readMixed(words, oneOf("-[Cfd] --directory --file --makefile --justfile --working-directory"));
  const [folder = "."] = valuesOf(read, dialect.folderOption);
  const named = valuesOf(read, dialect.fileOption);
  const files = new Set((named.length > 0 ? named : dialect.files).map((file) => posix.join(folder, file)));
  const variables = new Map([
    ["MAKE", "make"],
    ["CURDIR", "."],
    ["SHELL", "sh"],
    ["justfile_directory", "."],
  ]);
  const expand = (text: string, depth = 0): string => {
    const next = text.replace(dialect.reference, (_, name: string) => variables.get(name) ?? `\${${name}}`);
    return next === text || depth === MOST_EXPANSIONS || next.length > LONGEST_LINE ? next : expand(next, depth + 1);
  };

  const recipes: Recipe[] = [];
  const always: string[] = [];
  for (const file of files) {
    const text = normalizeSaved(place.read(posix.join(place.folder, file)) ?? "");
    for (const line of text.replaceAll("\\\n", " ").split("\n")) {
      const [, name, value = ""] = dialect.variable.exec(line.trimStart()) ?? [];
      const [, names, after = ""] = dialect.header.exec(line) ?? [];
      const included = dialect.include.exec(line)?.[1];
      if (name && !(dialect === MAKE ? /^\t/ : /^\s/).test(line)) {
        const before = line.includes("+=") ? `${variables.get(name) ?? ""} ` : "";
        variables.set(name, before + value.trim().replace(/^(["'])(.*)\1$/, "$2"));
        if (/\$\(shell |`/.test(value)) always.push(`: ${value}`);
      } else if (/^\s/.test(line)) recipes.at(-1)?.lines.push(line);
      else if (included) for (const path of wordsOf(expand(included))) files.add(posix.join(folder, path));
      else if (names) {
        const [needs = "", ...inline] = expand(after).split(";");
        recipes.push({ names: wordsOf(expand(names)), needs: wordsOf(needs), lines: [inline.join(";")] });
      }
    }
  }

  for (const [name = "", value] of read.rest.map((word) => word.split("="))) if (value) variables.set(name, value);
  const goals = read.rest.filter((word) => !/=|^\d+$/.test(word));
  const first =
    variables.get(".DEFAULT_GOAL") ?? recipes.flatMap(({ names }) => names).find((name) => !/^\.|%/.test(name));
  const lines = reached(recipes, goals.length > 0 ? goals : [first ?? "", "default"]).map(({ needs, lines: body }) =>
    body.map((line) => expand(line.replace(/^[\s@+-]+/, "")).replace(/\$[<^]/g, () => needs[0] ?? "")),
  );
  // Each line has a shell of its own, but for a recipe that is one script.
  const scripts = [...always, ...lines.flatMap((body) => (body[1]?.startsWith("#!") ? body.join("\n") : body))];
  return [
    ...[...files].map((file) => ({ file })),
    ...scripts.map((script) => ({ script: script.replaceAll("$(shell ", "$(").replaceAll("$$", () => "$"), folder })),
  ];
}

function reached(recipes: Recipe[], goals: string[]): Recipe[] {
  const wanted = new Set(goals);
  const found = new Set<Recipe>();
  for (const goal of wanted) {
    for (const recipe of recipes.filter(({ names }) => names.some((name) => fits(name, goal)))) {
      found.add(recipe);
      for (const need of recipe.needs) wanted.add(need);
    }
  }
  return [...found];
}

function fits(name: string, goal: string): boolean {
  const [start = "", end] = name.split("%");
  return end === undefined ? name === goal : goal.startsWith(start) && goal.endsWith(end);
}

function wordsOf(text: string): string[] {
  return text.split(/[\s()|]+/).filter(Boolean);
}
