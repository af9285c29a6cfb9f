// `csa loop run` without `--once`.
import { setTimeout as sleep } from "node:timers/promises";
import type { Loop } from "../../org/loops/loop.ts";
import { explain } from "../../system/errors.ts";
import { openRepository } from "../../workspace/repository.ts";
import { type LoopRun, runLoop } from "./run.ts";
import { readSetting, requireSound, type Setting, type Wish } from "./setting.ts";

/** How long a loop is left alone. Never longer than a minute, so that a suspended machine catches up. */
const PAUSES: Partial<Record<LoopRun["outcome"], number>> = {
  not_due: 60_000,
  failed: 60_000,
  busy: 1000,
  unlanded: 5000,
  blocked: 5000,
};

/** The config is read anew each second, so an edit needs no restart. An outcome in which nothing happened is told once. */
export async function keepGoing(cwd: string, wish: Wish, report: (ran: LoopRun) => void): Promise<void> {
  const { signal, client } = wish;
  const repository = await openRepository(cwd);
  requireSound(readSetting(repository, wish));
  const running = new Map<string, Promise<void>>();
  const pausedUntil = new Map<string, number>();
  const told = new Map<string, string>();
  const isNews = (about: string, news: string): boolean => told.get(about) !== news && Boolean(told.set(about, news));
  const attend = async (setting: Setting, loop: Loop): Promise<void> => {
    const ran = await runLoop(setting, loop);
    const next = ran.next ? Date.parse(ran.next) : Number.POSITIVE_INFINITY;
    pausedUntil.set(JSON.stringify(loop), Math.min(next, Date.now() + (PAUSES[ran.outcome] ?? 0)));
    const idle = ran.outcome in PAUSES && ran.outcome !== "failed";
    if (!idle || isNews(`loop ${loop.name}`, ran.outcome + ran.message)) report(ran);
  };
  const complain = (about: string, error: unknown): void => {
    const known = explain(error);
    if (!known) throw error;
    if (isNews(about, known.message)) client.tell(`csa: ${known.message}\n${known.fix}`);
  };
  while (!signal.aborted) {
    try {
      const setting = readSetting(repository, wish);
      told.delete("config");
      for (const loop of setting.loops) {
        const paused = Date.now() < (pausedUntil.get(JSON.stringify(loop)) ?? 0);
        if (paused || running.has(loop.name)) continue;
        const attended = attend(setting, loop).catch((error) => complain(`fault ${loop.name}`, error));
        running.set(
          loop.name,
          attended.finally(() => running.delete(loop.name)),
        );
      }
    } catch (error) {
      complain("config", error);
    }
    await sleep(1001 - (Date.now() % 1000), undefined, { signal }).catch(() => {});
  }
  await Promise.all(running.values());
}
