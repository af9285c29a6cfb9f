import fs from "node:fs";
import path from "node:path";
import type { Command } from "commander";
import { agentChannel } from "../client/ask.ts";
import { receipts } from "../client/receipts.ts";
import type { VerifyRequest } from "../contracts/verification.ts";
import { messageOf, UserError } from "../system/errors.ts";
import { realPath } from "../system/files.ts";
import type { Act } from "./action.ts";
import { dispatch, type OptionsOf, withBoundsFlags, withDispatchFlags } from "./dispatch.ts";
import { collect, nonEmpty, workingFolder } from "./options.ts";
import { type Common, type ExitCode, printAnswer } from "./print.ts";
import { describeVerification, summarizeVerification } from "./verification.ts";

interface VerifyOptions extends Common, Pick<VerifyRequest, "range" | "nonce" | "exact" | "rerun"> {
  key?: string[];
  sandbox: boolean;
  summary?: string;
}

export function addReceipts(program: Command, act: Act): void {
  const check = program
    .command("check")
    .description("put your own edit through scope, hooks, checks and review, and store its receipt")
    .option("--commit <commit>", "check this commit, not the uncommitted edit", nonEmpty)
    .option("--range <a..b>", "check these commits, as a whole and one by one", nonEmpty)
    .option("--file <path>", "check only this part of the uncommitted edit (repeatable)", collect);
  withDispatchFlags(withBoundsFlags(check)).action(
    act((_args, { file, ...options }: OptionsOf<"check"> & { file?: string[] }) =>
      dispatch("check", {
        ...options,
        files: file?.map((name) => path.resolve(realPath(workingFolder(options)), name)),
      }),
    ),
  );
  program
    .command("verify")
    .description("verify the receipts of a range of commits, one receipt, or a result.toml")
    .argument("[file]", "a receipt, or a result.toml (for an agent, its own by default)")
    .option("--range <a..b>", "the commits to verify, by the keys and the gate of csa.toml at A", nonEmpty)
    .option("--key <key>", "also trust this key: a line of csa key, or a file with one (repeatable)", collect)
    .option("--exact", "refuse a commit that was rebased or squashed after its approval")
    .option("--rerun", "run the receipts' checks again")
    .option("--no-sandbox", "run them unconfined")
    .option("--nonce <nonce>", "the nonce that a result.toml must bear (default: this attempt's)", nonEmpty)
    .option("--summary <file>", "append a Markdown summary to this file", nonEmpty)
    .action(act(verify));
  program
    .command("key")
    .description("print the public half of the key that signs your receipts")
    .option("--pem", "as PEM, for other tools")
    .action(act(key));
  program
    .command("push")
    .description("push the current branch and the receipts, merged with other people's")
    .argument("[remote]", "by default the one that git would push to")
    .action(act(push));
}

async function verify([file]: string[], options: VerifyOptions): Promise<ExitCode> {
  const { range, nonce, exact, rerun, key: keys, sandbox, summary } = options;
  const request = { cwd: workingFolder(options), file, range, nonce, exact, rerun, keys, unconfined: !sandbox };
  // Checks run in process groups of their own, which no signal to this process reaches.
  const stop = new AbortController();
  if (rerun) for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => stop.abort(stopped()));
  const found = await receipts().verify(request, stop.signal);
  printAnswer(options, found, () => describeVerification(found));
  try {
    if (summary) fs.appendFileSync(summary, summarizeVerification(found));
  } catch (error) {
    throw new UserError(`The summary cannot be written: ${messageOf(error)}.`, "Check the path given to --summary.");
  }
  return found.verified ? 0 : 1;
}

function stopped(): UserError {
  return new UserError("The checks were stopped, so nothing is verified.", "Run the command again.", 1);
}

function key(_args: string[], options: Common & { pem?: boolean }): ExitCode {
  requireManager("use the signing key");
  const found = receipts().publicKey();
  printAnswer(options, found, () => (options.pem ? found.pem : `${found.key}\n`));
  return 0;
}

async function push([remote]: string[], options: Common): Promise<ExitCode> {
  requireManager("push");
  const pushed = await receipts().pushFrom(workingFolder(options), remote);
  const also = pushed.receipts ? ", with the receipts." : ". There are no receipts to push.";
  printAnswer(
    options,
    pushed,
    () => `Pushed ${pushed.branch} (${pushed.commit.slice(0, 10)}) to ${pushed.remote}${also}\n`,
  );
  return 0;
}

function requireManager(deed: string): void {
  if (!agentChannel()) return;
  throw new UserError(
    `An agent cannot ${deed}: that is for the manager.`,
    "Write your report, and the runner takes it from there.",
  );
}
