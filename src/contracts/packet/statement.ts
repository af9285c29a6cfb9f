import { isBareCommand, isCodeCommand } from "./command-words.ts";
import { pathOf, tidyPath } from "./path-words.ts";
import { anyOf, codeOf, masked, pattern, quotedOf } from "./phrases.ts";
import type { Criterion, FileCriterion, Surroundings } from "./types.ts";

const MODAL = `(?:${anyOf("all both each still now must should also")} ){0,2}`;
const CODE = anyOf("exit_code exit_status return_code code status");
const EXITS = `(?:exits?(?: with)?(?: an?)?(?: ${CODE}(?: of)?)?|(?:returns?|has|(?:fails|passes|succeeds) with) exit(?: code| status)?|(?:→|->|=>) exit(?: code)?)`;
const PASSES = anyOf(`
  (?:pass(?:es)?|succeeds?)(?:_cleanly)? (?:is|are)_green (?:exits?|runs?|completes?)_(?:successfully|cleanly)
`);
const ABSENT = anyOf(`
  (?:does_not|doesn['’]t|do_not|don['’]t|not)_exist(?:_any_?more)? no_longer_exists?
  (?:is|are|be|has_been)_(?:absent|gone|deleted|removed)
`);
const AT_ROOT = `(?: (?:in|from|at) the (?:repo|repository|project) root)?`;
const PREDICATE = pattern` ${MODAL}(?:${EXITS} \x60?(?<code>\d{1,3}|zero|\uE000{1,3})\x60?|(?<passes>${PASSES})|(?<absent>${ABSENT})|(?<exists>exists?|(?:is|are|be) (?:present|created))|contains?(?: the (?:text|string|line|word))? (?<content>\S+))${AT_ROOT}$`;

/** Cuts a statement into what it is about and what it says of that, if it ends as a check does. */
export function dissect(text: string): { subject: string; predicate: string } | undefined {
  const at = PREDICATE.exec(masked(text))?.index;
  return at ? { subject: text.slice(0, at), predicate: text.slice(at) } : undefined;
}

/** Reads one statement about a command or a file. With `lone`, a code span needs nothing said of it. */
export function readStatement(text: string, lone: boolean, around: Surroundings): Criterion | undefined {
  const found = PREDICATE.exec(masked(text));
  const subject = text.slice(0, found?.index);
  const { code, passes, absent, content } = found?.groups ?? {};
  if (found && !code && !passes) {
    const start = found.index + found[0].indexOf(content ?? "");
    const wanted = content && quotedOf(text.slice(start, start + content.length));
    if (content && !wanted) return undefined;
    const path = readFile(subject, { absent: absent !== undefined }, around);
    const expectation = wanted ? { expect: "contains" as const, content: wanted } : expecting(absent);
    return path === undefined ? undefined : { kind: "file", text, path, ...expectation };
  }
  if (!found && !lone) return undefined;
  const exitCode = code ? Number(/ `?(\d+)`?(?: |$)/.exec(text.slice(found?.index).replace(/zero/i, "0"))?.[1]) : 0;
  const command = readCommand(subject, code ? "exits" : passes ? "passes" : "nothing", around);
  return command !== undefined && exitCode < 256 ? { kind: "command", text, command, exitCode } : undefined;
}

function expecting(absent: string | undefined): { expect: Exclude<FileCriterion["expect"], "contains"> } {
  return { expect: absent ? "absent" : "exists" };
}

function readCommand(subject: string, claim: "exits" | "passes" | "nothing", around: Surroundings): string | undefined {
  const code = codeOf(
    subject.replace(/^(?:both |run |running |the command |command |the )(?=`)|(?<=`) command$/gi, ""),
  );
  if (code !== undefined) {
    const command = code.replace(/^\$ /, "");
    return isCodeCommand(command, claim, around) ? command : undefined;
  }
  const bare = (quotedOf(subject) ?? subject).replace(/[“”]/g, '"').replace(/‘([^‘’]*)’/g, "'$1'");
  return claim !== "nothing" && isBareCommand(bare, around, claim === "passes") ? bare : undefined;
}

/** A name that is no file's, and a glob taken as a name, are always absent: that must not count as a pass. */
function readFile(subject: string, { absent }: { absent: boolean }, around: Surroundings): string | undefined {
  const written = subject.replace(
    /^(?:both |the |an? )?(?:new )?(?:(?:file|folder|directory) )?| (?:file|folder|directory)$/gi,
    "",
  );
  const called = /\b(?:file|folder|directory)\b/i.test(subject.replace(written, ""));
  const found = pathOf(written.replace(`${around.root}/`, "./"), around);
  if (!found)
    return called &&
      /^[\w-]+$/.test(written) &&
      !/^(?:the|an?|no|this|that)$/i.test(written) &&
      /^(?:the )?(?:file|folder|directory) /i.test(subject) &&
      !absent
      ? written
      : undefined;
  const { path, sure } = found;
  if (/[*?]|(?<!\$)\{|^~|\$(?!\{?CSA_)/.test(path)) return undefined;
  const isName = !path.includes("/");
  if (absent && isName && !around.isPath(path) && /\.(?:[jt]sx?|py|rs|go|rb|java|sh)$/.test(path)) return undefined;
  if (isName && /^\p{Ll}+$/u.test(written) && /^(?:tests?|docs?)$/.test(written) && !called) return undefined;
  return sure || called || (!absent && !isName && !path.startsWith("/")) ? tidyPath(path) : undefined;
}
