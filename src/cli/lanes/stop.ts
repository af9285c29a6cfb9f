/** Aborted with the name of the first signal that asks this process to stop. A second one ends it at once. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  // Not `once`: execa ends the process on a signal for which it sees no other listener.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.on(name, () => (stop.signal.aborted ? process.exit(130) : stop.abort(name)));
  return stop.signal;
}
