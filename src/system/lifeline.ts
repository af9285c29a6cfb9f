import type { Socket } from "node:net";
import { execa } from "execa";
import { packagePath } from "./state.ts";

let tied = false;

/**
 * Where no sandbox ties agents to this process's life, a shell waits on a pipe from it. If the process dies, the
 * shell runs csa, and any command of csa first ends a dead supervisor's agents and saves their work.
 */
export function tieLifeline(): void {
  if (tied) return;
  tied = true;
  const command = [process.execPath, packagePath("bin/csa.js"), "session", "list"];
  const shell = execa("/bin/sh", ["-c", 'read -r _; exec "$@"', "sh", ...command], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    reject: false,
  });
  shell.unref();
  (shell.stdin as Socket | null)?.unref();
  process.once("exit", (code) => code === 0 && shell.kill());
}
