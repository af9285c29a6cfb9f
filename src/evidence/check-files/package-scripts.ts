import { posix } from "node:path";
import * as z from "zod";
import { foldersOf } from "../../contracts/paths.ts";
import { parseJson } from "../../system/json.ts";
import { normalizeSaved, shellWord } from "../../system/text.ts";
import { type Launch, oneOf, type Place, readMixed, valuesOf } from "./launch.ts";

const manifestSchema = z.object({ scripts: z.record(z.string(), z.unknown()) });

const FOLDER = oneOf("--prefix -C --dir --cwd");
const TAKES_VALUE = oneOf("--prefix -C --dir --cwd --filter -F --workspace --loglevel");
const WORKSPACES = oneOf("-w -ws --workspaces? -r --recursive --filter -F");
const SUBCOMMAND = oneOf("run run-script workspaces foreach");
const ALIASES = new Map([
  ...["t", "tst"].map((name): [string, string[]] => [name, ["test"]]),
  ...["i", "ci", "install"].map((name): [string, string[]] => [name, ["install", "prepare"]]),
]);

/** What `npm`, `pnpm`, `yarn` or `bun` starts. */
export function packageScripts(words: string[], place: Place): Launch[] {
  const read = readMixed(words, TAKES_VALUE);
  const [folder = "."] = valuesOf(read, FOLDER);
  const operands = read.rest.filter((word) => !SUBCOMMAND.test(word));
  const inWorkspaces = valuesOf(read, WORKSPACES).length > 0 || read.rest[0]?.startsWith("workspace") === true;
  // Which packages a filter picks is the package manager's to know; those that hold a change are enough.
  const packages = inWorkspaces ? [...new Set(place.changed.flatMap(foldersOf))].map((path) => `/${path}`) : [];
  const names = (inWorkspaces ? operands : operands.slice(0, 1)).flatMap((name) => ALIASES.get(name) ?? name);
  const passed = [...operands.slice(1), ...(words.includes("--") ? words.slice(words.indexOf("--") + 1) : [])];

  const scripts = [folder, ...packages].flatMap((from) => {
    const found = scriptsAt(from, place);
    return names.flatMap((name) =>
      [`pre${name}`, name, `post${name}`].flatMap((key): Launch[] => {
        const script = found.scripts.get(key);
        const extra = key === name ? passed.map(shellWord) : [];
        return script ? [{ script: [script, ...extra].join(" "), folder: found.folder }] : [];
      }),
    );
  });
  // With no such script, all but npm run the program or the file of that name.
  const direct = words.slice(words.indexOf(operands[operands[0] === "exec" ? 1 : 0] ?? ""));
  return scripts.length > 0 || operands.length === 0 ? scripts : [{ words: direct, folder }];
}

/** What `run-s lint:* test` starts. A wildcard takes every script that begins as it does. */
export function scriptsNamed(words: string[], place: Place): Launch[] {
  const picks = (name: string): boolean =>
    words.some((word) => (word.includes("*") ? name.startsWith(word.slice(0, word.indexOf("*"))) : word === name));
  return [...scriptsAt(".", place).scripts.keys()].filter(picks).map((name) => ({ words: ["npm", "run", name] }));
}

/** Those of the nearest package.json, at or above the folder. A leading slash stands for the repository root. */
function scriptsAt(from: string, place: Place): { folder: string; scripts: Map<string, string> } {
  const start = posix.join(from.startsWith("/") ? "." : place.folder, from);
  for (const folder of [start, ...foldersOf(start).reverse(), "."]) {
    const text = place.read(posix.join(folder, "package.json"));
    if (text !== undefined) return { folder: `/${folder}`, scripts: scriptsIn(text) };
  }
  return { folder: ".", scripts: new Map() };
}

/** None if the file cannot be read, as the package manager cannot run it either. */
function scriptsIn(text: string): Map<string, string> {
  const scripts = manifestSchema.safeParse(parseJson(normalizeSaved(text))).data?.scripts ?? {};
  return new Map(Object.entries(scripts).map(([name, script]) => [name, String(script)]));
}
