import { setTimeout as sleep } from "node:timers/promises";
import { agentChannel, ask } from "../../client/ask.ts";
import { waitFor } from "../../client/wait.ts";
import type { Config } from "../../contracts/config.ts";
import { readConfig } from "../../contracts/read-config.ts";
import type { SessionJson } from "../../contracts/session-json.ts";
import { brief } from "../../decision/brief.ts";
import { type Loop, loopProblems, selectLoops } from "../../org/loops/loop.ts";
import { lastSession, loopFolder, recall } from "../../org/loops/memory.ts";
import { dueAt } from "../../org/loops/schedule.ts";
import { viewSession } from "../../session/view.ts";
import { UserError } from "../../system/errors.ts";
import { safeJson } from "../../system/json.ts";
import { oneLine } from "../../system/text.ts";
import { openRepository, type Repository } from "../../workspace/repository.ts";
import { workingFolder } from "../options.ts";
import { type Common, type ExitCode, printAdvice, printAnswer, table } from "../print.ts";
import { stopSignal } from "./stop.ts";
import { type Setting, type Tick, tick } from "./tick.ts";

interface Options extends Common {
  once?: boolean;
  now?: boolean;
  sandbox: boolean;
}

interface LoopRun {
  loop: string;
  at: string;
  outcome: Tick["outcome"] | NonNullable<SessionJson["decision"]>;
  message: string;
  next: string | null;
  session: SessionJson | null;
}

/** The worst outcome first. `started` remains where this process was told to stop waiting. */
const EXITS = [
  ["failed", 2],
  ["escalate", 3],
  ["reject", 1],
  ["started", 4],
] as const;

/** How long a loop is left alone. Never longer than a minute, so that a suspended machine catches up. */
const PAUSES: Partial<Record<LoopRun["outcome"], number>> = { not_due: 60_000, failed: 60_000, busy: 1000 };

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

/** The config is read anew each second, so an edit needs no restart. */
async function keepGoing(
  load: () => { setting: Setting; loops: Loop[] },
  signal: AbortSignal,
  options: Common,
): Promise<void> {
  const running = new Map<string, Promise<void>>();
  const pausedUntil = new Map<string, number>();
  const told = new Map<string, string>();
  const isNews = (about: string, news: string): boolean => told.get(about) !== news && Boolean(told.set(about, news));
  const attend = async (setting: Setting, loop: Loop): Promise<void> => {
    const ran = await runLoop(setting, loop);
    const next = ran.next ? Date.parse(ran.next) : Number.POSITIVE_INFINITY;
    pausedUntil.set(JSON.stringify(loop), Math.min(next, Date.now() + (PAUSES[ran.outcome] ?? 0)));
    const idle = ran.outcome === "not_due" || ran.outcome === "busy";
    if (!idle || isNews(`loop ${loop.name}`, ran.outcome))
      printAnswer({}, ran, () => (options.json ? `${safeJson(ran)}\n` : describe(ran)));
    running.delete(loop.name);
  };
  while (!signal.aborted) {
    try {
      const { setting, loops } = load();
      told.delete("config");
      for (const loop of loops) {
        const paused = Date.now() < (pausedUntil.get(JSON.stringify(loop)) ?? 0);
        if (!paused && !running.has(loop.name)) running.set(loop.name, attend(setting, loop));
      }
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (isNews("config", error.message)) printAdvice(`csa: ${error.message}\nNo loop starts until that is mended.`);
    }
    await sleep(1001 - (Date.now() % 1000), undefined, { signal }).catch(() => {});
  }
  await Promise.all(running.values());
}

/** Ctrl-C cancels the session. After any other signal it goes on alone, as it does when `csa run` is killed. */
async function runLoop(setting: Setting, loop: Loop): Promise<LoopRun> {
  const { outcome, message, session: id, joined, next } = await tick(setting, loop);
  const ran = { loop: loop.name, at: new Date().toISOString(), outcome, message, next: next?.toISOString() ?? null };
  if (outcome !== "started" || !id) return { ...ran, session: null };
  printAdvice(`${oneLine(loop.name)}: session ${id}. Wait for it with: csa session wait ${id}`);
  let session = await waitFor(id, { signal: setting.signal });
  if (session.state !== "done" && !joined && setting.signal.reason === "SIGINT") {
    printAdvice(`${oneLine(loop.name)}: cancelling, and saving the work so far.`);
    await ask({ kind: "kill", session: id });
    session = await waitFor(id);
  }
  const view = viewSession(session);
  return { ...ran, outcome: view.decision ?? outcome, session: view };
}

function describe({ loop, at, outcome, message, next, session }: LoopRun): string {
  const words: Partial<Record<typeof outcome, string>> = {
    not_due: next ? `next run at ${timeOf(next)}` : "its schedule has run out",
    skipped: "skipped, as `when` says no",
  };
  const details = [message, session && brief(session)].filter(Boolean).join("\n").trim();
  const indented = details && `${details.replace(/^/gm, "  ")}\n`;
  return `${timeOf(at)} ${oneLine(loop)}: ${words[outcome] ?? outcome}\n${indented}`;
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

function timeOf(iso: string): string {
  return iso.replace(/\.\d+Z$/, "Z");
}
