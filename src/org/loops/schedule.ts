// When a loop is due. Pure.
import { Cron } from "croner";
import type { LoopSettings } from "../../contracts/loops.ts";
import { messageOf } from "../../system/errors.ts";

type Timing = Pick<LoopSettings, "schedule" | "timezone">;

/** As in classic cron, a fixed time that daylight saving skips or repeats still runs once. */
function cronOf({ schedule, timezone }: Timing): Cron {
  return new Cron(schedule.trim(), { timezone, fixedTimeRule: "no-wildcard" });
}

/** The first scheduled time after the last run. However many have passed since, that is one run. Null if none is left. */
export function dueAt(timing: Timing, last: Date, now: Date): Date | null {
  // A clock that was once far ahead must not silence the loop.
  const ahead = last.getTime() - now.getTime() > 24 * 3600_000;
  return ahead ? now : cronOf(timing).nextRun(last);
}

export function scheduleProblem(timing: Timing): string | undefined {
  try {
    new Intl.DateTimeFormat("en", { timeZone: timing.timezone });
  } catch {
    return `timezone "${timing.timezone}" is unknown. Give one such as Europe/Paris or UTC.`;
  }
  const example = 'Give a cron expression such as "*/15 * * * *", or @hourly, @daily or @weekly.';
  try {
    const cron = cronOf(timing);
    const recurs = !cron.getOnce() && cron.nextRun(new Date(0));
    return recurs ? undefined : `schedule "${timing.schedule}" never recurs. ${example}`;
  } catch (error) {
    return `schedule "${timing.schedule}" cannot be read (${messageOf(error).replace(/^Cron\w*: |\.$/g, "")}). ${example}`;
  }
}
