// A session's logs as people read them: an agent's transcript stands in for its events.
import { list, readFrom } from "../system/files.ts";
import { transcriptOf } from "../system/output.ts";
import { oneLine } from "../system/text.ts";
import { sessionPath } from "./paths.ts";
import type { Session } from "./session.ts";

export interface LogFile {
  /** As the record knows it. */
  name: string;
  path: string;
  /** Such as `attempt 2 (codex)` or `check on the base`. */
  title: string;
}

/** In the order in which they were opened. */
export function logsOf({ id, agents, state }: Session, { raw = false } = {}): LogFile[] {
  const names = new Set(list(sessionPath(id, "logs")));
  const logs = [...names].filter((name) => name.endsWith(".log"));
  return logs
    .sort((one, other) => Number.parseInt(one, 10) - Number.parseInt(other, 10))
    .map((name) => {
      const agent = agents.find(({ log }) => log === name);
      // A tool that ended with nothing to retell has printed the reason, if anything, in its log.
      const awaited = agent?.retold && !agent.endedAt && state !== "done";
      const retold = !raw && (awaited || names.has(transcriptOf(name)));
      const job = name.replace(/^\d+-|\.log$/g, "").replace("work-", "attempt-");
      const title = job.replaceAll("-", " ");
      return {
        name,
        path: sessionPath(id, "logs", retold ? transcriptOf(name) : name),
        title: agent ? `${title} (${oneLine(agent.tool)})` : title,
      };
    });
}

/** Gives what a file has gained since it was last asked about: whole lines, or with `all` the rest. */
export function tailing(): (file: string, all: boolean) => string {
  const offsets = new Map<string, number>();
  return (file, all) => {
    const offset = offsets.get(file) ?? 0;
    const added = readFrom(file, offset) ?? Buffer.alloc(0);
    const length = all ? added.length : added.lastIndexOf("\n") + 1;
    offsets.set(file, offset + length);
    return added.toString("utf8", 0, length);
  };
}
