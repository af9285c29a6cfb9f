import fs from "node:fs";
import { realPath } from "../files.ts";

export interface Rule {
  path: string;
  access: "write" | "read" | "none";
  /** What to show in the place of a hidden file or a writable folder, where the sandbox can. */
  standIn?: string;
}

/** Everything is readable and nothing writable, but for the rules. The deepest rule wins; among equals, the last. */
export interface Policy {
  rules: Rule[];
  network: "host" | "private";
}

export interface Sandbox {
  name: "bubblewrap" | "sandbox-exec" | "none";
  /** Whether a policy's `private` network is honoured. */
  privateNetwork: boolean;
  /** Whether everything that a program started has ended by the time it exits. */
  endsDescendants: boolean;
  wrap(argv: readonly string[], policy: Policy): string[];
}

/** The rules for paths that exist, on their real paths, ordered so that each overrides those before it. */
export function inEffect(rules: readonly Rule[]): Rule[] {
  const real = rules.filter(({ path }) => fs.existsSync(path)).map((rule) => ({ ...rule, path: realPath(rule.path) }));
  const last = new Map(real.map((rule) => [rule.path, rule]));
  return [...last.values()].sort((one, other) => one.path.length - other.path.length);
}
