import path from "node:path";
import type { Adapter } from "../adapter.ts";
import { ADAPTERS } from "../built-in.ts";
import { requireMetered } from "./start.ts";

/** For a tool with `acp`. If its program or its name is a built-in tool's, it has that tool's login and folder. */
export function acpAdapter(name: string, program: string): Adapter {
  const builtIn =
    ADAPTERS.find((adapter) => adapter.program === path.basename(program)) ??
    ADAPTERS.find((adapter) => adapter.name === name);
  return {
    family: name,
    loginAdvice: `Log in with its own command. Name its secret variables in \`env\` under [tools.${name}], and its folder in \`writable\` under [sandbox].`,
    login: () => [],
    markers: /^$/,
    home: () => ({ state: [], settings: [], credentials: [] }),
    ...builtIn,
    name,
    program,
    command: (call) => {
      if (call.budget !== undefined) requireMetered(name);
      return { args: [], env: builtIn?.command(call).env ?? {} };
    },
    reader: () => () => ({}),
    // The protocol does not say beforehand whether an agent will.
    reportsCost: false,
    runningTotals: ["cost_usd"],
  };
}
