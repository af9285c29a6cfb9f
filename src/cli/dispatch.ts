// What the commands that start a session have in common: their flags, and how they wait.
import { type Command, Option } from "commander";
import { ask } from "../client/ask.ts";
import { readPacketFile } from "../client/packet-file.ts";
import { describePreview } from "../client/preview.ts";
import { MAX_ATTEMPTS, MAX_SECONDS } from "../contracts/limits.ts";
import type { DispatchRequest, RequestOf } from "../contracts/request.ts";
import { readSession, resolveId } from "../session/record.ts";
import { viewSession } from "../session/view.ts";
import { UserError } from "../system/errors.ts";
import { attend } from "./attend.ts";
import { collect, duration, nonEmpty, numberFrom, workingFolder } from "./options.ts";
import { type Common, type ExitCode, printAdvice, printAnswer, printSession } from "./print.ts";

/** The flags that the request does not have under the same name. */
interface Waiting extends Common {
  sandbox: boolean;
  detach?: boolean;
  saMode?: "true" | "false";
}

export type OptionsOf<Kind extends DispatchRequest["kind"]> = Waiting & Omit<RequestOf<Kind>, "kind" | "cwd">;

export function withDispatchFlags(command: Command): Command {
  return command
    .option("--detach", "print the session's id and return")
    .option("--timeout <seconds>", "limit for each attempt and each check", numberFrom(0.1, MAX_SECONDS))
    .option("--budget <usd>", "limit on the cost, with reviewers and children", numberFrom(0.000001, 1_000_000))
    .option("--deadline <duration>", "limit on the whole time, such as 30m (default: 4h)", duration)
    .option("--tool <name>", "the agent CLI: claude-code, codex, gemini, opencode, or one from the config", nonEmpty)
    .option("--tier <name>", "a list of tools from the config, tried in order", nonEmpty)
    .option("--model <name>", "the model to ask the tool for", nonEmpty)
    .option("--role <name>", "the role from csa.toml to run it in, by name or alias", nonEmpty)
    .option("--no-sandbox", "run agents and checks unconfined")
    .addOption(new Option("--sa-mode <boolean>", "true implies --detach").choices(["true", "false"]));
}

export function withBoundsFlags(command: Command): Command {
  return command
    .option("--scope <glob>", "paths that may change (repeatable)", collect)
    .option("--done-when <text>", "a condition for being done (repeatable)", collect)
    .option("--review", "have a second agent review the work in any case");
}

/** For the commands that have an employee work. */
export function withWorkFlags(command: Command): Command {
  return withDispatchFlags(
    withBoundsFlags(command)
      .option("--dry-run", "start nothing, and show how each line is read")
      .option("--attempts <n>", "attempts before rejecting", numberFrom(1, MAX_ATTEMPTS, { whole: true })),
  );
}

/** A command's text, from its argument or from `--prompt-file`. */
export async function promptOf(argument?: string, file?: string): Promise<string | undefined> {
  if (argument !== undefined && file !== undefined)
    throw new UserError("There is both a prompt and --prompt-file.", "Give one of them.");
  return file === undefined ? argument : readPacketFile(file);
}

/** Sends the options as a request of this kind, and prints the brief, or the id if it is not to wait. */
export async function dispatch<Kind extends DispatchRequest["kind"]>(
  kind: Kind,
  options: OptionsOf<Kind>,
  admitted?: (id: string) => Promise<void>,
): Promise<ExitCode> {
  const { sandbox, detach, saMode, session, json: _json, cd: _cd, ...flags }: Waiting & { session?: string } = options;
  const named = session === undefined ? {} : { session: resolveId(session) };
  const request = { kind, ...flags, ...named, cwd: workingFolder(options), unconfined: !sandbox };
  const answer = await ask(request as DispatchRequest);
  if (!("session" in answer)) {
    printAnswer(options, answer, () => describePreview(answer));
    return 0;
  }

  const { session: id, joined, notes } = answer;
  await admitted?.(id);
  for (const note of notes) printAdvice(note);
  printAdvice(`${joined ? "Joined the running session" : "Session"} ${id}. Wait for it with: csa session wait ${id}`);
  if (!detach && saMode !== "true") return printSession(options, await attend(answer));
  printAnswer(options, viewSession(readSession(id)), () => `${id}\n`);
  return 0;
}
