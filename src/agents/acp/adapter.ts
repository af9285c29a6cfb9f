import path from "node:path";
import type { Adapter } from "../adapter.ts";
import { ADAPTERS } from "../built-in.ts";
import { launchOfBuiltIn } from "./built-in.ts";
import { requireMetered } from "./start.ts";

/** For a tool with `acp`. If its program or its name is a built-in tool's, it has that tool's login and folder. */
export function acpAdapter(name: string, program: string): Adapter {
  const builtIn =
    ADAPTERS.find((adapter) => adapter.program === path.basename(program)) ??
    ADAPTERS.find((adapter) => adapter.name === name);
  const advice = `Log in with its own command. Name its secret variables in \`env\` under [tools.${name}], and its folder in \`writable\` under [sandbox].`;
  return {
    name,
    program,
    family: builtIn?.family ?? name,
    models: builtIn?.models,
    loginAdvice: builtIn?.loginAdvice ?? advice,
    login: (env, model) => builtIn?.login(env, model) ?? [],
    markers: builtIn?.markers ?? /^$/,
    home: (home, env) => builtIn?.home(home, env) ?? { state: [], settings: [], credentials: [] },
    guardHistory: (place) => builtIn?.guardHistory(place) ?? [],
    command: (call) => {
      if (call.budget !== undefined) requireMetered(name);
      return builtIn ? launchOfBuiltIn(builtIn, call) : { args: [], env: {} };
    },
    reader: () => () => ({}),
    // The protocol does not say beforehand whether an agent will.
    reportsCost: builtIn?.name === "opencode",
    runningTotals: ["cost_usd"],
  };
}
