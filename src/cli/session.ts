import type { Command } from "commander";
import { ask } from "../client/ask.ts";
import { waitFor } from "../client/wait.ts";
import { MAX_SECONDS } from "../contracts/limits.ts";
import { authorDir } from "../session/paths.ts";
import { awayTask, findSession, resolveId } from "../session/record.ts";
import type { Session } from "../session/session.ts";
import { UserError } from "../system/errors.ts";
import { walk } from "../system/files.ts";
import { count, lines, oneLine } from "../system/text.ts";
import type { Act } from "./action.ts";
import { waitInView } from "./attend.ts";
import { printList } from "./list.ts";
import { printLogs } from "./logs.ts";
import { numberFrom } from "./options.ts";
import { type Common, type ExitCode, printAdvice, printAnswer, printSession } from "./print.ts";

type Handler<Options> = (id: string, options: Options) => ExitCode | Promise<ExitCode>;

export function addSession(program: Command, act: Act): void {
  const session = program.command("session").description("look at, wait for or stop sessions");
  const about = <Options>(
    name: string,
    description: string,
    handler: Handler<Common & Options>,
    patience?: (options: Options) => number | undefined,
  ): Command =>
    session
      .command(name)
      .description(description)
      .argument("[id]", "a session's id, or a unique prefix")
      .option("--session <id>", "the same, as a flag")
      .action(
        act(async (args, options: Common & Options & { session?: string }) => {
          const away = patience && (await stillAway(args[0] ?? options.session ?? "", patience(options)));
          return away ? printSession(options, away) : handler(idFrom(args[0], options.session), options);
        }),
      );

  about<{ timeout?: number }>(
    "wait",
    "wait for the decision, and print the brief",
    async (id, options) => printSession(options, await waitInView(id, { seconds: options.timeout })),
    ({ timeout }) => timeout,
  ).option("--timeout <seconds>", "exit 4 if it is still running by then", numberFrom(0, MAX_SECONDS));
  about(
    "result",
    "print the brief; exit 4 if it is still running",
    async (id, options) => printSession(options, await waitFor(id, { seconds: 0 })),
    () => 0,
  );
  about("logs", "print what its agents did, and what setup, hooks and checks printed", printLogs)
    .option("-f, --follow", "go on printing until the session is done")
    .option("--raw", "each agent's own events, in place of the transcript");
  about("artifacts", "list the files that it left for the manager", artifacts);
  about("kill", "stop it and its children, keeping the work", kill);
  session
    .command("list")
    .description("list this repository's sessions")
    .option("--all", "those of every repository")
    .action(act(printList));
  session
    .command("clean")
    .description("remove idle workspaces, and old sessions whose work has landed or been discarded")
    .option("--days <n>", "how old", numberFrom(0, 100_000), 7)
    .action(act(clean));
}

/** Waits for the session of a task that is on a worker. Gives its batch if it has not arrived by then. */
async function stillAway(given: string, seconds: number | undefined): Promise<Session | undefined> {
  const away = awayTask(given);
  if (!away) return undefined;
  const arrived = new AbortController();
  const onChange = (): void => (findSession(away.id) ? arrived.abort() : undefined);
  const batch = await waitFor(away.batch, { seconds, signal: arrived.signal, onChange });
  if (arrived.signal.aborted) return undefined;
  if (batch.state !== "done") printAdvice(away.told);
  return batch;
}

function idFrom(argument: string | undefined, flag: string | undefined): string {
  const ids = new Set([argument, flag].filter((given) => given !== undefined).map(resolveId));
  const [id] = ids;
  if (id === undefined) throw new UserError("No session was named.", "Give its id. `csa session list` shows them.");
  if (ids.size > 1) throw new UserError("Two different sessions were named.", "Give one id.");
  return id;
}

function artifacts(id: string, options: Common): ExitCode {
  const files = [...walk(authorDir(id, "artifacts"))].sort();
  printAnswer(options, files, () => lines(files.map(oneLine)));
  return 0;
}

async function kill(id: string, options: Common): Promise<ExitCode> {
  await ask({ kind: "kill", session: id });
  printSession(options, await waitFor(id));
  return 0;
}

async function clean(_: string[], options: Common & { days: number }): Promise<ExitCode> {
  const cleaned = await ask({ kind: "clean", days: options.days });
  const { removed, kept, workspaces, signals } = cleaned;
  const pruned = signals > 0 ? [`Removed ${count(signals, "acknowledged signal")}.`] : [];
  const keeping =
    kept.length > 0 ? [`Kept, as their work has neither landed nor been discarded: ${kept.join(", ")}`] : [];
  printAnswer(options, cleaned, () =>
    lines([
      `Removed ${count(removed.length, "session")} and ${count(workspaces, "workspace")}.`,
      ...pruned,
      ...keeping,
    ]),
  );
  return 0;
}
