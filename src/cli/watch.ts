import type { Command } from "commander";
import { resolveId } from "../session/record.ts";
import { loadBundle } from "../system/bundle.ts";
import type { Act } from "./action.ts";
import { workingFolder } from "./options.ts";
import type { Common, ExitCode } from "./print.ts";

export function addWatch(program: Command, act: Act): void {
  program
    .command("watch")
    .description("show a live tree of sessions, their children and reviewers; in a pipe, one frame")
    .argument("[id]", "only this session, with all of its children")
    .option("--all", "the sessions of every repository")
    .option("--once", "print one frame, even on a terminal")
    .action(act(watch));
}

export function loadWatch(): typeof import("../watch/main.ts") {
  return loadBundle("watch");
}

async function watch([id]: string[], options: Common & { all?: boolean; once?: boolean }): Promise<ExitCode> {
  const folder = workingFolder(options);
  await loadWatch().watch({ ...options, folder, focus: id === undefined ? undefined : resolveId(id) });
  return 0;
}
