import { posix } from "node:path";
import { type Place, type Placed, resolve } from "./launch.ts";
import { launchedBy } from "./programs.ts";
import { commandsIn } from "./script.ts";

type Repository = Omit<Place, "folder">;

/** Past this the commands cannot be followed, and every path counts. */
const MOST_LAUNCHES = 20_000;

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
      "script" in launch ? commandsIn(launch.script, folder) : inCommand(launch.words, { ...repository, read, folder });
    for (const placed of next) queue.set(JSON.stringify(placed), placed);
  }
  // A bare `*` stands for a word that cannot be known, and `.` for no file.
  return files.filter((file) => /[^*/.]/.test(file)).map((file) => `./${file}`);
}

function inCommand([program = "", ...words]: string[], place: Place): Placed[] {
  if (/^\w+=/.test(program)) return inCommand(words, place);
  // A bare name is looked up on a PATH that may lead into the repository.
  const named = place.changed.filter((path) => posix.basename(path) === program).map((path) => `/${path}`);
  const own = program.includes("/") || /\.\w+$/.test(program) ? [program, ...named] : named;
  // `$PYTHON check.py` may start its argument.
  const name = /^\$\{\w+\}$/.test(program) ? "python" : posix.basename(program).replace(/(?<=.)@.*/, "");
  const launches = [...own.map((file) => ({ file })), ...launchedBy(name, words, place)];
  return launches.map((launch) => [launch, place.folder]);
}
