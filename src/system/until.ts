import fs from "node:fs";

/** Catches what a watcher cannot: a process that died, or a file system that sends no events. */
const POLL_MS = 200;

/** Asks again whenever the folder changes, until the answer is not undefined. Throws the signal's reason if aborted. */
export async function until<T>(
  folder: string,
  ask: () => T | undefined | Promise<T | undefined>,
  signal?: AbortSignal,
): Promise<T> {
  let wake = (): void => {};
  const nudge = (): void => wake();
  const watcher = watch(folder, nudge);
  const timer = setInterval(nudge, POLL_MS);
  signal?.addEventListener("abort", nudge);
  try {
    for (;;) {
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const answer = await ask();
      if (answer !== undefined) return answer;
      signal?.throwIfAborted();
      await woken;
    }
  } finally {
    watcher?.close();
    clearInterval(timer);
    signal?.removeEventListener("abort", nudge);
  }
}

function watch(folder: string, changed: () => void): fs.FSWatcher | undefined {
  try {
    return fs.watch(folder, changed).on("error", changed);
  } catch {
    // Editors often use up the system's watchers. Polling is only slower.
    return undefined;
  }
}
