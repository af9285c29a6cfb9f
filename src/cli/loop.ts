import type { Command } from "commander";
import { loadBundle } from "../system/bundle.ts";
import type { Act } from "./action.ts";
import type * as Bundle from "./lanes/main.ts";

export function addLoop(program: Command, act: Act): void {
  const loop = program.command("loop").description("run the standing loops in csa.toml");
  const load = (name: keyof typeof Bundle.loop): ReturnType<Act> =>
    act((args, options: never) => loadBundle<typeof Bundle>("lanes").loop[name](args, options));
  loop
    .command("run")
    .description("keep the loops going until stopped")
    .argument("[loop...]", "only these")
    .option("--once", "run what is due, wait for it, and exit with the worst outcome")
    .option("--now", "as --once, whatever the schedule says; `when` still decides")
    .option("--no-sandbox", "run `when`, agents and checks unconfined")
    .action(load("run"));
  loop.command("list").description("show each loop's last and next run").action(load("list"));
}
