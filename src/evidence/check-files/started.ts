import { posix } from "node:path";
import { type Place, type Placed, resolve } from "./launch.ts";
import { launchedBy } from "./programs.ts";
import { commandsIn } from "./script.ts";

type Repository = Omit<Place, "folder">;

/** Past this the commands cannot be followed, and every path counts. */
const MOST_LAUNCHES = 20_000;

/** A script that starts or sources a file from here is testing it. */
const SOURCE = /^(?:src|lib|app|bin|cmd|pkg|internal)\//;

/** A word that is only filled in when the command runs. */
const UNKNOWN = /^(?:\{\}|\$\{[\w?]+\})$/;

/** Globs for the files that these commands start, and that the shell scripts among those leave their verdict to. */
export function startedFiles(commands: readonly string[], repository: Repository): string[] {
  const read = (path: string): string | undefined =>
    /^\.\.(?:\/|$)|^\/|[*\0]/.test(path) ? undefined : repository.read(path);
  const files = commands.map((command) => startedBy(command, { ...repository, read }));
  if (files.includes(undefined)) return ["."];
  // A bare `*` stands for a word that cannot be known, and `.` for no file.
  return files.flatMap((found = []) => found.filter((file) => /[^*/.]/.test(file)).map((file) => `./${file}`));
}

function startedBy(command: string, repository: Repository): string[] | undefined {
  const queue = new Map<string, Placed>([["", [{ script: command }, "."]]]);
  const files: string[] = [];
  let unknown = false;
  for (const [launch, from] of queue.values()) {
    if (queue.size > MOST_LAUNCHES) return undefined;
    let next: Placed[];
    if ("file" in launch) {
      const file = resolve(from, launch.file);
      if (!(launch.inner && SOURCE.test(file))) files.push(file);
      unknown ||= UNKNOWN.test(launch.file);
      const script = repository.read(file) ?? "";
      next = /\.(?:ba|z)?sh$/.test(file) || /^#!.*sh\b/.test(script) ? [[{ script }, from]] : [];
    } else {
      const folder = resolve(from, launch.folder ?? ".");
      next =
        "script" in launch
          ? commandsIn(launch.script, folder, launch.inner ? "delegated" : "all")
          : inCommand(launch.words, { ...repository, folder });
    }
    const inner = launch.inner || "file" in launch;
    for (const [found, folder] of next)
      queue.set(JSON.stringify([found, folder, inner]), [{ ...found, inner }, folder]);
  }
  // `ls tools/* | xargs sh` starts something that it names.
  const named = (): string[] =>
    commandsIn(command, ".").flatMap(([launch, folder]) =>
      "words" in launch ? launch.words.slice(1).map((word) => resolve(folder, word)) : [],
    );
  return unknown ? [...files, ...named()] : files;
}

function inCommand([program = "", ...words]: string[], place: Place): Placed[] {
  if (/^\w+=/.test(program)) return inCommand(words, place);
  // A bare name is looked up on a PATH that may lead into the repository.
  const named = place.changed.filter((path) => posix.basename(path) === program).map((path) => `/${path}`);
  const isPath =
    program.includes("/") ||
    /\.\w+$/.test(program) ||
    (UNKNOWN.test(program) && words.every((word) => /^[+;]$/.test(word)));
  const own = isPath ? [program, ...named] : named;
  // `$PYTHON check.py` may start its argument.
  const name = /^\$\{\w+\}$/.test(program) ? "python" : posix.basename(program).replace(/(?<=.)@.*/, "");
  const launches = [...own.map((file) => ({ file })), ...launchedBy(name, words, place)];
  return launches.map((launch) => [launch, place.folder]);
}
