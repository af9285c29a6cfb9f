import { agentChannel } from "../../client/ask.ts";
import type { Config } from "../../contracts/config.ts";
import { readConfig } from "../../contracts/read-config.ts";
import { type Loop, loopProblems, selectLoops } from "../../org/loops/loop.ts";
import { lastSession, loopFolder, recall } from "../../org/loops/memory.ts";
import { dueAt } from "../../org/loops/schedule.ts";
import { viewSession } from "../../session/view.ts";
import { UserError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { openRepository, type Repository } from "../../workspace/repository.ts";
import { workingFolder } from "../options.ts";
import { type Common, type ExitCode, printAnswer, table } from "../print.ts";
import { keepGoing } from "./keep-going.ts";
import { describe, runLoop, timeOf } from "./run-loop.ts";
import { stopSignal } from "./stop.ts";
import type { Setting } from "./tick.ts";

interface Options extends Common {
  once?: boolean;
  now?: boolean;
  sandbox: boolean;
}

/** The worst outcome first. `started` remains where this process was told to stop waiting. */
const EXITS = [
  ["failed", 2],
  ["escalate", 3],
  ["reject", 1],
  ["started", 4],
] as const;

export async function run(names: string[], options: Options): Promise<ExitCode> {
  if (agentChannel())
    throw new UserError("An agent cannot run loops.", "Write your report, and leave them to the manager.");
  const repository = await openRepository(workingFolder(options));
  const mode = options.now ? "now" : options.once ? "once" : "keep";
  const signal = stopSignal();
  const load = (): { setting: Setting; loops: Loop[] } => {
    const read = readConfig(repository.root);
    const config = { ...read, sandbox: { ...read.sandbox, enabled: read.sandbox.enabled && options.sandbox } };
    return { setting: { repository, config, signal, mode }, loops: selectLoops(config, names) };
  };
  const { setting, loops } = load();
  if (loops.length === 0)
    throw new UserError("No loops are defined.", "Add [loops.NAME] to csa.toml, as docs/organisation.md shows.");
  if (mode === "keep") {
    requireSound(repository, setting.config, loops);
    await keepGoing(load, signal, options);
    return 0;
  }
  const runs = await Promise.all(loops.map((loop) => runLoop(setting, loop)));
  printAnswer(options, runs, () => runs.map(describe).join(""));
  return EXITS.find(([outcome]) => runs.some((each) => each.outcome === outcome))?.[1] ?? 0;
}

export async function list(_args: string[], options: Common): Promise<ExitCode> {
  const repository = await openRepository(workingFolder(options));
  const { root } = repository;
  const config = readConfig(root);
  const loops = selectLoops(config);
  requireSound(repository, config, loops);
  const now = new Date();
  const listed = loops.map((loop) => {
    const memory = recall(loopFolder(root, loop.name)) ?? {};
    const session = lastSession(memory);
    const ran = session && (viewSession(session).decision ?? "running");
    const last = memory.failure ? "failed" : memory.skipped ? "skipped" : (ran ?? null);
    const next = dueAt(loop, new Date(memory.at ?? now), now)?.toISOString() ?? null;
    return { ...loop, last, failure: memory.failure ?? null, session: session?.id ?? null, next };
  });
  const rows = listed.map(({ name, role, schedule, last, session, next }) =>
    [name, role, schedule, next ? timeOf(next) : "never", last ?? "-", session ?? "-"].map(oneLine),
  );
  printAnswer(options, listed, () =>
    rows.length > 0
      ? table([["LOOP", "ROLE", "SCHEDULE", "NEXT", "LAST", "SESSION"], ...rows])
      : "No loops are defined.\n",
  );
  return 0;
}

function requireSound(repository: Repository, config: Config, loops: readonly Loop[]): void {
  const problems = loops.flatMap((loop) => loopProblems(repository, config, loop));
  if (problems.length > 0) throw new UserError(problems.join("\n"), "Correct the config.");
}
