/** Aborted with the name of the first signal that asks this process to stop. The same signal again ends it at once. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => stop.abort(name));
  return stop.signal;
}
