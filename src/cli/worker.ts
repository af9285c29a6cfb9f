import type { Command } from "commander";
import { agentChannel } from "../client/ask.ts";
import { loadBundle } from "../system/bundle.ts";
import { UserError } from "../system/errors.ts";
import type { Act } from "./action.ts";
import { collect, nonEmpty } from "./options.ts";
import { type ExitCode, printAdvice } from "./print.ts";

export function addWorker(program: Command, act: Act): void {
  program
    .command("worker")
    .description("run the tasks of batches that are sent to a Temporal cluster, until Ctrl-C")
    .requiredOption("--remote <url>", "a git remote whose batches it serves (repeatable)", collect)
    .option("--queue <name>", "the task queue (default: csa)", nonEmpty)
    .action(act(worker));
}

async function worker(_: string[], { remote, queue }: { remote: string[]; queue?: string }): Promise<ExitCode> {
  if (agentChannel()) throw new UserError("An agent cannot start a worker.", "Delegate with `csa run`.");
  const { runWorker } = await loadBundle<typeof import("../supervisor.ts")>("supervisor").loadWorker();
  await runWorker({ remotes: remote, queue, say: printAdvice });
  return 0;
}
