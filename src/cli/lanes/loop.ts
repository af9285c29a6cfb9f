import { agentChannel, ask } from "../../client/ask.ts";
import { readPacketFile } from "../../client/packet-file.ts";
import { recoverAbandoned, waitFor } from "../../client/wait.ts";
import { brief } from "../../decision/brief.ts";
import { keepGoing } from "../../flows/loops/keep-going.ts";
import { listLoops } from "../../flows/loops/list.ts";
import { type LoopRun, runOnce } from "../../flows/loops/run.ts";
import { UserError } from "../../system/errors.ts";
import { safeJson } from "../../system/json.ts";
import { oneLine, table } from "../../system/text.ts";
import { workingFolder } from "../options.ts";
import { type Common, type ExitCode, printAdvice, printAnswer } from "../print.ts";
import { stopSignal } from "./stop.ts";

interface Options extends Common {
  once?: boolean;
  now?: boolean;
  sandbox: boolean;
}

/** The worst outcome first. `started` remains where this process was told to stop waiting. */
const EXITS = [
  ["failed", 2],
  ["escalate", 3],
  ["blocked", 3],
  ["reject", 1],
  ["started", 4],
] as const;

export async function run(names: string[], options: Options): Promise<ExitCode> {
  if (agentChannel())
    throw new UserError("An agent cannot run loops.", "Write your report, and leave them to the manager.");
  const mode = options.now ? "now" : options.once ? "once" : "keep";
  const client = { ask, waitFor, recoverAbandoned, readPacketFile, tell: printAdvice };
  const wish = { names, mode, sandbox: options.sandbox, signal: stopSignal(), client } as const;
  if (mode === "keep") {
    await keepGoing(workingFolder(options), wish, (ran) =>
      printAnswer({}, ran, () => (options.json ? `${safeJson(ran)}\n` : describe(ran))),
    );
    return 0;
  }
  const runs = await runOnce(workingFolder(options), wish);
  printAnswer(options, runs, () => runs.map(describe).join(""));
  return EXITS.find(([outcome]) => runs.some((each) => each.outcome === outcome))?.[1] ?? 0;
}

export async function list(_args: string[], options: Common): Promise<ExitCode> {
  const listed = await listLoops(workingFolder(options));
  const rows = listed.map(({ name, role, schedule, last, session, next }) =>
    [name, role, schedule, next ? timeOf(next) : "never", last ?? "-", session ?? "-"].map(oneLine),
  );
  printAnswer(options, listed, () =>
    rows.length > 0
      ? table([["LOOP", "ROLE", "SCHEDULE", "NEXT", "LAST", "SESSION"], ...rows])
      : "No loops are defined.\n",
  );
  return 0;
}

function describe({ loop, at, outcome, message, next, session }: LoopRun): string {
  const words: Partial<Record<typeof outcome, string>> = {
    not_due: next ? `next run at ${timeOf(next)}` : "its schedule has run out",
    skipped: "skipped, as `when` says no",
  };
  const details = [message, session && brief(session)].filter(Boolean).join("\n").trim();
  const indented = details && `${details.replace(/^/gm, "  ")}\n`;
  return `${timeOf(at)} ${oneLine(loop)}: ${words[outcome] ?? outcome}\n${indented}`;
}

function timeOf(iso: string): string {
  return iso.replace(/\.\d+Z$/, "Z");
}
