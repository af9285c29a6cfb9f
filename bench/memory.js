import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

export const MEBIBYTE = 1024 * 1024;

/** The kernel's own high-water mark of a process's resident memory, in bytes, as last seen before it ended. */
export async function peakMemory(pid, everyMs = 5) {
  let peak = 0;
  for (let now = peakOf(pid); now; now = peakOf(pid)) {
    peak = now;
    await sleep(everyMs);
  }
  return peak;
}

function peakOf(pid) {
  try {
    return Number(/VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024;
  } catch {
    return undefined;
  }
}
