import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { packagePath } from "../system/state.ts";

let spare: ChildProcessWithoutNullStreams | undefined;

export const SUPERVISOR = [process.execPath, packagePath("dist/launch-supervisor.cjs")] as const;

/** Starts a supervisor ahead of the request for it, so that both load at once. Unused, it ends with this process. */
export function startSpare(): void {
  spare = newSupervisor();
  spare.on("error", () => {});
  holdOpen(spare, "unref");
}

export function takeSupervisor(): ChildProcessWithoutNullStreams {
  const supervisor = spare?.pid && spare.exitCode === null && spare.signalCode === null ? spare : newSupervisor();
  spare = undefined;
  holdOpen(supervisor, "ref");
  return supervisor;
}

function newSupervisor(): ChildProcessWithoutNullStreams {
  return spawn(SUPERVISOR[0], [SUPERVISOR[1]], { detached: true, cwd: "/" });
}

function holdOpen(supervisor: ChildProcessWithoutNullStreams, how: "ref" | "unref"): void {
  for (const handle of [supervisor, ...(supervisor.stdio as unknown as Socket[])]) handle?.[how]();
}
