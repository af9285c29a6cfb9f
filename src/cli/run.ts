import { isatty } from "node:tty";
import { type Command, Option } from "commander";
import { ask } from "../client/ask.ts";
import { waitFor } from "../client/wait.ts";
import { MAX_ATTEMPTS, MAX_SECONDS } from "../contracts/limits.ts";
import type { Admitted, Preview } from "../contracts/request.ts";
import { readSession, resolveId } from "../session/record.ts";
import type { Session } from "../session/session.ts";
import { viewSession } from "../session/view.ts";
import { UserError } from "../system/errors.ts";
import { head, oneLine } from "../system/text.ts";
import type { Act } from "./action.ts";
import { collect, duration, nonEmpty, numberFrom, workingFolder } from "./options.ts";
import { readPacketFile } from "./packet-file.ts";
import { type Common, type ExitCode, lines, printAdvice, printAnswer, printSession, table } from "./print.ts";

interface RunOptions extends Common {
  promptFile?: string;
  scope?: string[];
  doneWhen?: string[];
  session?: string;
  readOnly?: boolean;
  review?: boolean;
  land?: boolean;
  detach?: boolean;
  dryRun?: boolean;
  sandbox: boolean;
  saMode?: "true" | "false";
  attempts?: number;
  timeout?: number;
  budget?: number;
  deadline?: number;
  tool?: string;
  tier?: string;
  model?: string;
}

export function addRun(program: Command, act: Act): void {
  program
    .command("run")
    .description("dispatch a packet, wait, and print the brief")
    .argument("[prompt]", "the packet, or a follow-up's text")
    .option("--prompt-file <file>", "read the packet from a file, or from stdin with -")
    .option("--scope <glob>", "paths that may change (repeatable)", collect)
    .option("--done-when <text>", "a condition for being done (repeatable)", collect)
    .option("--session <id>", "follow up: answer questions, ask for changes, or recover")
    .option("--read-only", "the task may change no file")
    .option("--review", "have a second agent review the work in any case")
    .option("--land", "bring the change into this checkout if it is approved")
    .option("--detach", "print the session's id and return")
    .option("--dry-run", "start nothing, and show how each line is read")
    .option("--attempts <n>", "attempts before rejecting", numberFrom(1, MAX_ATTEMPTS, { whole: true }))
    .option("--timeout <seconds>", "limit for each attempt and each check", numberFrom(0.1, MAX_SECONDS))
    .option("--budget <usd>", "limit on the cost, with reviewers and children", numberFrom(0.000001, 1_000_000))
    .option("--deadline <duration>", "limit on the whole time, such as 30m (default: 4h)", duration)
    .option("--tool <name>", "the agent CLI: claude-code, codex, gemini, opencode, or one from the config", nonEmpty)
    .option("--tier <name>", "a list of tools from the config, tried in order", nonEmpty)
    .option("--model <name>", "the model to ask the tool for", nonEmpty)
    .option("--no-sandbox", "run agents and checks unconfined")
    .addOption(new Option("--sa-mode <boolean>", "true implies --detach").choices(["true", "false"]))
    .action(act(run));
}

async function run([prompt]: string[], options: RunOptions): Promise<ExitCode> {
  const { promptFile: file, session, sandbox, detach, saMode, json: _json, cd: _cd, ...flags } = options;
  if (prompt !== undefined && file !== undefined)
    throw new UserError("There is both a prompt and --prompt-file.", "Give one of them.");
  const text = file === undefined ? prompt : await readPacketFile(file);
  if (text === undefined && session === undefined) {
    throw new UserError(
      "The packet is empty: no task was given.",
      'Say what you want, as in `csa run "Fix the rounding"`, or pass --prompt-file.',
    );
  }
  const answer = await ask({
    kind: "run",
    scope: [],
    doneWhen: [],
    ...flags,
    text,
    file,
    cwd: workingFolder(options),
    session: session === undefined ? undefined : resolveId(session),
    unconfined: !sandbox,
  });
  if ("readings" in answer) {
    printAnswer(options, answer, () => describe(answer));
    return 0;
  }

  const { session: id, joined, notes } = answer;
  for (const note of notes) printAdvice(note);
  printAdvice(`${joined ? "Joined the running session" : "Session"} ${id}. Wait for it with: csa session wait ${id}`);
  if (!detach && saMode !== "true") return printSession(options, await attend(answer));
  printAnswer(options, viewSession(readSession(id)), () => `${id}\n`);
  return 0;
}

/** Waits for a session that this command started. At a terminal it shows progress, and Ctrl-C cancels the session. */
export function attend({ session: id, joined }: Admitted): Promise<Session> {
  if (!joined && [0, 1, 2].some((fd) => isatty(fd))) {
    process.once("SIGINT", () => {
      printAdvice("\nCancelling, and saving the work so far.");
      ask({ kind: "kill", session: id }).catch(() => process.exit(130));
    });
  }
  let shown = "";
  const show = (session: Session): void => {
    const stage = stageOf(session);
    if (stage && stage !== shown) printAdvice(stage);
    shown = stage;
  };
  return waitFor(id, { onChange: isatty(2) ? show : undefined });
}

function stageOf({ state, purpose, attempts, choice, stage, triggers }: Session): string {
  if (state !== "running" || purpose !== "work") return "";
  if (stage === "working") return `Attempt ${attempts}: ${choice?.tool} is working.`;
  if (stage === "checking") return "Checking the work.";
  return stage === "reviewing" ? `Reviewing: ${oneLine(triggers.join("; "))}.` : "";
}

function describe({ readings, read_only, gate, setup, tools, notes }: Preview): string {
  const sections = { scope: "Scope", done_when: "DONE WHEN" };
  const rows = readings.map(({ section, as, text, meaning }) => [
    sections[section],
    as,
    `${head(oneLine(text), 200)}  ->  ${oneLine(meaning)}`,
  ]);
  const has = (...kinds: string[]): boolean => readings.some(({ as }) => kinds.includes(as));
  return (
    table(rows) +
    lines([
      ...(read_only
        ? ["Read-only: no file may change."]
        : has("allow")
          ? []
          : ["No allow list: any path that is not forbidden may change."]),
      ...(has("command") || gate.length > 0 ? [] : ["No command checks this work."]),
      ...gate.map((command) => `Gate: ${oneLine(command)}`),
      ...setup.map((command) => `Setup: ${oneLine(command)}`),
      ...(tools.length > 0 ? [`Tool: ${tools.join(", then ")}`] : []),
      ...notes,
      "Nothing was started.",
    ])
  );
}
