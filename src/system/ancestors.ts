import { spawnSync } from "node:child_process";
import fs from "node:fs";

export interface Ancestor {
  /** Its arguments, and then the `NAME=value` entries that it was started with, as far as it lets them be read. */
  words: string[];
  parent: number;
}

/** The processes above this one, nearest first. */
export function ancestors(): Ancestor[] {
  const found: Ancestor[] = [];
  for (let pid = process.ppid; pid > 0; pid = found.at(-1)?.parent ?? 0) {
    found.push(process.platform === "linux" ? fromProc(pid) : fromPs(pid));
  }
  return found;
}

function fromProc(pid: number): Ancestor {
  const read = (name: string): string => {
    try {
      return fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
    } catch {
      // Another user's, or gone.
      return "";
    }
  };
  const parent = Number(/^PPid:\s*(\d+)/m.exec(read("status"))?.[1] ?? 0);
  return { parent, words: `${read("cmdline")}\0${read("environ")}`.split("\0") };
}

function fromPs(pid: number): Ancestor {
  const { stdout } = spawnSync("/bin/ps", ["-Eww", "-o", "ppid=,command=", "-p", `${pid}`], { encoding: "utf8" });
  return { parent: Number.parseInt(stdout, 10) || 0, words: stdout.trim().split(/ (?=\w+=)/) };
}
