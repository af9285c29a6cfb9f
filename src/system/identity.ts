import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { hasCode } from "./errors.ts";
import { once } from "./once.ts";

/** A process for good: pids are reused, but not within one tick of one boot. */
export interface Identity {
  pid: number;
  started: string;
}

export const ownIdentity = once((): Identity => ({ pid: process.pid, started: startTime(process.pid) ?? "" }));

export function isAlive({ pid, started }: Identity): boolean {
  return (pid === process.pid ? ownIdentity().started : startTime(pid)) === started;
}

function startTime(pid: number): string | undefined {
  return process.platform === "linux" ? startTimeFromProc(pid) : startTimeFromPs(pid);
}

function startTimeFromProc(pid: number): string | undefined {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, "utf8");
    // The program's name comes before these fields, and may hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const boot = fs.readFileSync("/proc/sys/kernel/random/boot_id", "utf8").slice(0, 8);
    return fields[0] === "Z" ? undefined : `${boot}.${fields[19]}`;
  } catch (error) {
    if (hasCode(error, "ENOENT", "ESRCH")) return undefined;
    throw error;
  }
}

function startTimeFromPs(pid: number): string | undefined {
  const options = { encoding: "utf8", env: { LC_ALL: "C", TZ: "UTC" } } as const;
  const [state, ...time] = spawnSync("/bin/ps", ["-o", "stat=,lstart=", "-p", `${pid}`], options)
    .stdout.trim()
    .split(/\W+/);
  return !state || state.startsWith("Z") ? undefined : time.join(".");
}
