// A check as it may be published: with no secret's value and no path of the machine.
import os from "node:os";
import type { CheckResult } from "../contracts/evidence.ts";
import type { CommandCriterion, Criterion } from "../contracts/packet/types.ts";
import type { ReceiptCheck } from "../contracts/receipt.ts";
import type { Task } from "../contracts/task.ts";
import { sha256 } from "../system/digest.ts";
import { lstat, realPath } from "../system/files.ts";
import { redact } from "../system/secrets.ts";
import { head, replacePath } from "../system/text.ts";

/** Stands for the checkout. It is the one replacement that can be undone elsewhere. */
export const ROOT = "[ROOT]";

const MAX_TEXT_BYTES = 16 * 1024;

/** In quotes a path may hold spaces. After `//` it is a URL's host. */
const ABSOLUTE_PATH =
  /(?<=")\/[^"]+(?=")|(?<=')\/[^']+(?=')|(?<=^|[\s"'`=:<>([{|;&,@]|:-|file:\/\/|\s-[A-Za-z])\/(?!\/)(\\ |[^\s"'`;|&()<>:,}\]])+/g;

/** The same on every machine. */
const UNIVERSAL = /^\/(dev\/\w+|tmp\/?|(usr\/)?bin\/[\w.+-]+)$/;

/** A password for a local server is a fixture. */
const REMOTE_LOGIN = /(?<=:\/\/)[^/\s:@]*:[^/\s$@][^/\s@]*(?=@(?!localhost\b|127\.|\[::1\]))/g;

/** The record's stand-in for a secret ends in part of its digest. */
const CONCEALED = /\[(\w+)#[0-9a-f]{8}\]/g;

export function publishCheck({ task, root }: { task: Task; root: string }, result: CheckResult): ReceiptCheck {
  const { kind, source, passed, passedOnBase = null, failure } = result;
  const gate = task.config.run.gate.map((command, index) => ({
    command: command.trim(),
    concealed: (task.concealedGate?.[index] ?? command).trim(),
  }));
  const text =
    gate.find(({ command }) => source === "gate" && command === result.text.trim())?.concealed ?? result.text;
  const ofGate: CommandCriterion = { kind: "command", text, command: text, exitCode: 0 };
  const criterion: Criterion | undefined =
    source === "gate" ? ofGate : task.doneWhen.find((each) => source === "done_when" && each.text === text);
  let redacted = false;
  const safe = (written: string): string => {
    const published = publishable(written, root);
    redacted ||= published.redacted;
    return published.text;
  };
  const how: Partial<ReceiptCheck> = {};
  if (criterion?.kind === "command") {
    // A command that DONE WHEN also names runs once, under that name.
    const gated = criterion.exitCode === 0 && gate.find(({ concealed }) => concealed === criterion.command.trim());
    Object.assign(how, { command: safe(criterion.command), exit_code: criterion.exitCode });
    if (gated) how.gate = sha256(gated.command);
  } else if (criterion?.kind === "file") {
    Object.assign(how, { path: safe(criterion.path), expect: criterion.expect });
    if (criterion.expect === "contains") how.content = safe(criterion.content);
  }
  const output = failure === undefined ? undefined : sha256(failure);
  return { text: safe(text), kind, source, ...how, redacted, passed, passed_on_base: passedOnBase, output };
}

export function publishable(text: string, root: string): { text: string; redacted: boolean } {
  const portable = replacePath(text, root, ROOT);
  const homes = [os.homedir(), realPath(os.homedir())].filter((home) => home.length > 1);
  const pathless = redact(portable)
    .replace(CONCEALED, "[$1]")
    .replace(REMOTE_LOGIN, "[LOGIN]")
    .replace(ABSOLUTE_PATH, (found) => (isOfMachine(found) ? "[PATH]" : found));
  const safe = head(
    homes.reduce((rest, home) => replacePath(rest, home, "[PATH]"), pathless),
    MAX_TEXT_BYTES,
  );
  return { text: safe, redacted: safe !== portable };
}

/** A route such as /api/users, or a pattern of sed's, starts at no folder of this machine. */
function isOfMachine(found: string): boolean {
  const [top] = /^\/[\w.-]+(?=[/\s]|$)/.exec(found) ?? [];
  return top !== undefined && !UNIVERSAL.test(found) && lstat(top) !== undefined;
}
