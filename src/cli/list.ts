import { sessionsIn } from "../client/list.ts";
import { describeStanding, type Listed } from "../session/listing.ts";
import { table } from "../system/text.ts";
import { workingFolder } from "./options.ts";
import { type Common, type ExitCode, printAdvice, printAnswer } from "./print.ts";

export function printList(_: string[], options: Common & { all?: boolean }): ExitCode {
  const sessions = sessionsIn(options.all ? undefined : workingFolder(options), ({ message }) => printAdvice(message));
  if (options.json) process.stdout.write(jsonArray(sessions));
  else if (sessions.length === 0) printAdvice("There are no sessions.");
  else printAnswer(options, null, () => table(sessions.map(cells)));
  return 0;
}

function cells(session: Listed): string[] {
  const { id, parent, createdAt, tool, title } = session;
  return [
    id,
    `${createdAt.slice(0, 10)} ${createdAt.slice(11, 16)}Z`,
    describeStanding(session),
    tool,
    parent ? `(child of ${parent}) ${title}` : title,
  ];
}

/** One session a line. They are JSON already, and parsing thousands only to print them would take most of the time. */
function jsonArray(sessions: Listed[]): Buffer {
  if (sessions.length === 0) return Buffer.from("[]\n");
  const comma = Buffer.from(",\n");
  const parts: Buffer[] = [Buffer.from("[\n")];
  for (const { json } of sessions) parts.push(json, comma);
  return Buffer.concat(parts.with(-1, Buffer.from("\n]\n")));
}
