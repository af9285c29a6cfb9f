import fs from "node:fs";
import { write } from "../files.ts";
import { statePath } from "../state.ts";
import { inEffect, type Rule, type Sandbox } from "./policy.ts";

const BASE = [
  ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
  ["--unshare-pid", "--unshare-ipc", "--die-with-parent"],
  // Root would otherwise keep the power to undo the mounts.
  ["--cap-drop", "ALL"],
].flat();

/** With a shell as process 1, bubblewrap exits only once the kernel has ended every other process in the sandbox. */
const INIT = ["--as-pid-1", "--", "/bin/sh", "-c", '"$@"; exit $?', "sh"];

export function bubblewrap(program: string, privateNetwork: boolean): Sandbox {
  return {
    name: "bubblewrap",
    privateNetwork,
    endsDescendants: true,
    wrap: (argv, { rules, network }) => [
      program,
      ...BASE,
      ...(privateNetwork && network === "private" ? ["--unshare-net"] : []),
      ...mounts(inEffect(rules)),
      ...INIT,
      ...argv,
    ],
  };
}

function mounts(rules: Rule[]): string[] {
  const emptied = rules.filter(({ path, access }) => access === "none" && fs.statSync(path).isDirectory());
  const mount = (rule: Rule): string[] => {
    if (emptied.includes(rule)) return ["--tmpfs", rule.path];
    if (rule.access === "none") return ["--ro-bind", rule.standIn ?? emptyFile(), rule.path];
    if (rule.access === "write") return ["--bind", rule.standIn ?? rule.path, rule.path];
    // A file such as a database's journal may be gone by the time that it is mounted.
    return ["--ro-bind-try", rule.path, rule.path];
  };
  // Last, since deeper rules have to make their mount points first.
  return [...rules.flatMap(mount), ...emptied.flatMap(({ path }) => ["--remount-ro", path])];
}

/** Git and npm take an empty settings file in their stride, but stop at /dev/null, which the mount makes unreadable. */
function emptyFile(): string {
  const file = statePath("empty");
  if (!fs.existsSync(file)) write(file, "");
  return file;
}
