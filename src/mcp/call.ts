import path from "node:path";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { requireFolder } from "../client/folder.ts";
import { type Following, follow, submit } from "../client/follow.ts";
import { sessionsIn } from "../client/list.ts";
import { readBatchFile } from "../client/packet-file.ts";
import { describePreview } from "../client/preview.ts";
import { recoverAbandoned } from "../client/wait.ts";
import type { DispatchRequest, RequestOf } from "../contracts/request.ts";
import type { SessionJson } from "../contracts/session-json.ts";
import { brief } from "../decision/brief.ts";
import { describeStanding } from "../session/listing.ts";
import { explain, UserError } from "../system/errors.ts";
import { lstat, realPath } from "../system/files.ts";
import { printable } from "../system/text.ts";
import { readArguments } from "./arguments.ts";
import { TOOLS, type ToolName } from "./tools.ts";

export interface Call extends Following {
  /** For the whole call. */
  seconds: number;
  /** Where it acts unless it says otherwise. */
  folder(): string;
}

/** The arguments that the server itself reads. The rest go to the supervisor as they are. */
interface Arguments {
  session: string;
  cd?: string;
  detach?: boolean;
  timeout?: number;
  text?: string;
  file?: string;
}

const MOST_LISTED = 20;

/** Any decision is a result. Only a call that was refused is an error. */
export async function callTool(name: ToolName, given: Record<string, unknown>, call: Call): Promise<CallToolResult> {
  try {
    const answer = await answerCall(name, readArguments(TOOLS[name], given) as unknown as Arguments, call);
    if (typeof answer === "string") return said(answer);
    const { session, state, decision } = answer;
    const text = printable(brief(answer));
    // Claude Code shows the model the structured content alone, and others only the text.
    return { ...said(text), structuredContent: { session, state, decision, brief: text } };
  } catch (error) {
    const known = explain(error);
    const text = known
      ? `${known.message}\n${inToolWords(known.fix)}`
      : `This is a bug in csa-runner.\n${(error as Error).stack}`;
    return { ...said(text), isError: true };
  }
}

export function needsFolder(name: ToolName, { cd }: Record<string, unknown>): boolean {
  return "cd" in TOOLS[name].fields && !(typeof cd === "string" && path.isAbsolute(cd));
}

async function answerCall(name: ToolName, args: Arguments, call: Call): Promise<SessionJson | string> {
  const end = Date.now() + call.seconds * 1000;
  const waited = (id: string, most = Number.POSITIVE_INFINITY): Promise<SessionJson> =>
    follow(id, { ...call, seconds: Math.min(most, (end - Date.now()) / 1000) });
  const { cd = ".", detach, ...fields } = args;
  const folder = (): string => requireFolder(path.isAbsolute(cd) ? cd : path.join(call.folder(), cd), "`cd`");

  switch (name) {
    case "wait":
      await recoverAbandoned();
      return waited(args.session, args.timeout);
    case "list":
      return list(folder());
    case "decide":
    case "land":
    case "kill":
      return waited((await submit({ kind: name, ...fields } as RequestOf<typeof name>)).session);
    default: {
      const cwd = folder();
      const text = name === "batch" ? await tasksOf(args, cwd) : {};
      call.signal?.throwIfAborted();
      const answer = await submit({ kind: name, ...fields, ...text, cwd } as DispatchRequest);
      return "session" in answer ? waited(answer.session, detach ? 0 : undefined) : describePreview(answer);
    }
  }
}

async function tasksOf({ text, file }: Arguments, folder: string): Promise<Pick<Arguments, "text" | "file">> {
  if ((text === undefined) === (file === undefined))
    throw new UserError("A batch needs either `file` or `tasks`.", "Give one of them.");
  if (file === undefined) return { text };
  const absolute = path.resolve(folder, file);
  // Stdin is the protocol's, and a pipe might never end.
  if (!lstat(realPath(absolute))?.isFile())
    throw new UserError(`There is no file ${absolute}.`, "Check the path given to `file`.");
  return readBatchFile(absolute, "`file`");
}

async function list(folder: string): Promise<string> {
  await recoverAbandoned();
  const all = sessionsIn(folder);
  const ids = new Set(all.map(({ id }) => id));
  const own = all.filter(({ parent }) => parent === null || !ids.has(parent));
  // A manager that has lost its context must still find what runs, or waits to land.
  const shown = own.filter(
    ({ standing, landing }, index) =>
      index >= own.length - MOST_LISTED || standing === "running" || standing === "queued" || landing === "due",
  );
  const rows = shown.slice(-2 * MOST_LISTED).map((row) => `${row.id} ${describeStanding(row)}: ${row.title}\n`);
  const older = own.length - rows.length;
  return (older > 0 ? `(${older} older ones are left out.)\n` : "") + (rows.join("") || "There are no sessions.\n");
}

/** A fix is worded for the command line, where the sandbox can also be turned off. */
function inToolWords(fix: string): string {
  return fix.replace("--cd", "`cd`").replace("pass --no-sandbox, or set", "the user can set");
}

function said(text: string): CallToolResult {
  return { content: [{ type: "text", text: printable(text) }] };
}
