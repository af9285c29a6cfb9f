import { waitFor } from "../client/wait.ts";
import { logsOf, tailing } from "../session/logs.ts";
import { readSession } from "../session/record.ts";
import type { Session } from "../session/session.ts";
import { readText } from "../system/files.ts";
import { safeJson } from "../system/json.ts";
import { printable, some } from "../system/text.ts";
import { type Common, type ExitCode, printAdvice, printAnswer } from "./print.ts";

interface Options extends Common {
  follow?: boolean;
  raw?: boolean;
}

export async function printLogs(id: string, given: Options): Promise<ExitCode> {
  // A program wants the events, and not their retelling.
  const options = { ...given, raw: given.raw || given.json };
  const print = printer(options);
  // With nobody to read on, as after `| head`, there is nothing to wait for.
  process.stdout.once("error", () => process.exit(0));
  const session = options.follow ? await waitFor(id, { onChange: (now) => print(now, false) }) : readSession(id);
  if (options.json && !options.follow) {
    const logs = logsOf(session, options).map(({ path, title }) => ({ path, title, text: readText(path) ?? "" }));
    printAnswer(options, logs, () => "");
    return 0;
  }
  const printed = print(session, true);
  if (session.children.length > 0) printAdvice(`Its children have logs of their own: ${some(session.children)}.`);
  else if (!printed) printAdvice("Nothing has been printed.");
  return 0;
}

/** Prints what is new in each log, under the log's title whenever that differs from the last. False while all are empty. */
function printer(options: Options): (session: Session, last: boolean) => boolean {
  const tail = tailing();
  let shown: string | undefined;
  return (session, last) => {
    for (const { path, title } of logsOf(session, options)) {
      const text = tail(path, last);
      if (!text) continue;
      const heading = path === shown ? "" : `${shown ? "\n" : ""}==> ${title} <==\n`;
      const output = options.json ? safeJson({ path, title, text }) : heading + printable(text).replace(/\n$/, "");
      process.stdout.write(`${output}\n`);
      shown = path;
    }
    return shown !== undefined;
  };
}
