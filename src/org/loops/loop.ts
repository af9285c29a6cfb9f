// The `[loops]` table, and what can be wrong in it.
import fs from "node:fs";
import path from "node:path";
import type { Config } from "../../contracts/config.ts";
import type { LoopSettings } from "../../contracts/loops.ts";
import { loadBundle } from "../../system/bundle.ts";
import { UserError } from "../../system/errors.ts";
import { ifThere, isWithin, realPath } from "../../system/files.ts";
import { head, oneLine, some } from "../../system/text.ts";
import { hiddenPaths } from "../../workspace/confine.ts";
import type { Repository } from "../../workspace/repository.ts";
import { findRole } from "../registry.ts";
import type * as Schedule from "./schedule.ts";

export interface Loop extends LoopSettings {
  name: string;
}

/** A bundle of its own, so that a supervisor loads the cron library only to check a loop. */
export function schedules(): typeof Schedule {
  return loadBundle("schedule");
}

/** The loops with these names, or all of them. */
export function selectLoops({ loops }: Config, names: readonly string[] = []): Loop[] {
  const all = Object.entries(loops).map(([name, settings]) => ({ ...settings, name }));
  const unknown = names.find((name) => !Object.hasOwn(loops, name));
  if (unknown === undefined) return all.filter(({ name }) => names.length === 0 || names.includes(name));
  throw new UserError(
    `There is no loop "${head(oneLine(unknown), 80)}".`,
    all.length > 0 ? `Use one of ${some(Object.keys(loops), 30)}.` : "Add [loops.NAME] to csa.toml.",
  );
}

export function loopProblems(repository: Repository, { roles }: Config, loop: Loop): string[] {
  const file = packetFile(repository.root, loop);
  const problems = [
    !findRole(roles, loop.role) && `role names "${loop.role}", which is no role.`,
    schedules().scheduleProblem(loop),
    file && !isFile(file) && `packet names the file ${loop.packet}, which is not there.`,
    file &&
      !isReadable(repository, file) &&
      `packet names ${loop.packet}, which is outside the repository or hidden from agents.`,
    loop.land && loop.read_only && "land is set, but a read_only loop has nothing to land.",
  ];
  return problems.flatMap((problem) => (problem ? oneLine(`loops.${loop.name}.${problem}`) : []));
}

/** Undefined where the packet is the text itself. A path that is misspelt must not be sent to an agent as its task. */
export function packetFile(root: string, { packet }: Loop): string | undefined {
  const name = packet.trim();
  const file = path.resolve(root, name);
  const looksLikePath = !/\s/.test(name) && /\/|\.\w+$/.test(name);
  return looksLikePath || (!name.includes("\0") && isFile(file)) ? file : undefined;
}

/** The runner reads it unconfined, on the word of the repository's own config. */
function isReadable(repository: Repository, file: string): boolean {
  const real = realPath(file);
  return isWithin(repository.root, real) && !hiddenPaths(repository).some((hidden) => isWithin(hidden, real));
}

function isFile(file: string): boolean {
  return ifThere(() => fs.statSync(file).isFile()) === true;
}
