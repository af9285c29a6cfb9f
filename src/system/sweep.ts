// Agents put their commands in sessions and process groups of their own, so a signal to a group misses them.
// What they cannot help passing on is their environment.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";

export const OWNER_VARIABLE = "CSA_OWNER";

const GRACE_MS = 2000;
/** A process stuck in the kernel ignores even SIGKILL, and must not hold up the session. */
const GIVE_UP_MS = 10_000;

/** Ends every process whose owner starts with this text: politely at first. */
export async function sweep(owner: string): Promise<void> {
  const start = Date.now();
  const asked = new Set<number>();
  for (let pids = await ownedBy(owner); pids.length > 0; pids = await ownedBy(owner)) {
    const waited = Date.now() - start;
    if (waited > GIVE_UP_MS) return;
    for (const pid of pids) {
      if (asked.has(pid) && waited < GRACE_MS) continue;
      asked.add(pid);
      // A group that it leads may hold processes that have cleared their environment.
      for (const target of [-pid, pid]) signalProcess(target, waited < GRACE_MS ? "SIGTERM" : "SIGKILL");
    }
    await sleep(20);
  }
}

/** A negative pid names a process group. */
export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It ended by itself meanwhile.
  }
}

async function ownedBy(owner: string): Promise<number[]> {
  const mark = `${OWNER_VARIABLE}=${owner}`;
  if (process.platform === "linux") {
    return fs
      .readdirSync("/proc")
      .map(Number)
      .filter((pid) => pid > 0 && environmentOf(pid).includes(mark));
  }
  const { stdout } = await execa("/bin/ps", ["-xEww", "-o", "pid=,command="], { lines: true });
  return stdout.filter((row) => row.includes(mark)).map((row) => Number.parseInt(row, 10));
}

function environmentOf(pid: number): string {
  try {
    return fs.readFileSync(`/proc/${pid}/environ`, "latin1");
  } catch {
    // Another user's, or gone.
    return "";
  }
}
