// `csa loop list`.
import { readConfig } from "../../contracts/read-config.ts";
import { type Loop, schedules, selectLoops } from "../../org/loops/loop.ts";
import { loopFolder } from "../../org/loops/memory.ts";
import { findSession } from "../../session/record.ts";
import { viewSession } from "../../session/view.ts";
import { openRepository } from "../../workspace/repository.ts";
import { holdOf, recallRuns } from "./last-run.ts";
import { requireSound } from "./setting.ts";

type Listed = Loop & Record<"last" | "failure" | "session" | "next", string | null>;

export async function listLoops(cwd: string): Promise<Listed[]> {
  const repository = await openRepository(cwd);
  const config = readConfig(repository.root);
  const loops = selectLoops(config);
  requireSound({ repository, config, loops });
  const now = new Date();
  return loops.map((loop) => {
    const memory = recallRuns(loopFolder(repository.root, loop.name));
    const session = memory.session ? findSession(memory.session) : undefined;
    const ran = session && (holdOf(session) ?? viewSession(session).decision ?? "running");
    const last = memory.failure ? "failed" : memory.skipped ? "skipped" : (ran ?? null);
    const next = schedules().dueAt(loop, new Date(memory.at ?? now), now);
    const failure = memory.failure ?? null;
    return { ...loop, last, failure, session: session?.id ?? null, next: next?.toISOString() ?? null };
  });
}
