import { isBareCommand, isCodeCommand } from "./command-words.ts";
import { pathOf, tidyPath } from "./path-words.ts";
import { anyOf, codeOf, masked, quotedOf } from "./phrases.ts";
import type { Criterion, Surroundings } from "./types.ts";

/** In "make all exits 0", "all" is the command's. */
const MODAL = `(?:(?<=\x60 )(?:all|each) )?(?:${anyOf("both still now must should also")} ){0,2}`;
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
const SAYINGS = [
  `${EXITS} \x60?(?<code>\\d{1,3}|zero|\uE000{1,3})\x60?`,
  `(?<passes>${PASSES})`,
  `(?<absent>${ABSENT})`,
  "exists?|(?:is|are|be) (?:present|created)",
  "contains?(?: the (?:text|string|line|word))? (?<content>\\S+)",
];
const PREDICATE = new RegExp(` ${MODAL}(?:${SAYINGS.join("|")})${AT_ROOT}$`, "di");
const AROUND_FILE = /^(?:both |the |an? )?(?:new )?(?:(?:file|folder|directory) )?| (?:file|folder|directory)$/gi;

/** The end of the text from "exits", "exists" or the like, if it ends as a check does. */
export function predicateOf(text: string): string | undefined {
  const at = PREDICATE.exec(masked(text))?.index;
  return at ? text.slice(at) : undefined;
}

/** Reads one statement about a command or a file. With `lone`, a code span needs nothing said of it. */
export function readStatement(text: string, lone: boolean, around: Surroundings): Criterion | undefined {
  const found = PREDICATE.exec(masked(text));
  const subject = text.slice(0, found?.index);
  const written = (group: string): string | undefined => {
    const span = found?.indices?.groups?.[group];
    return span && text.slice(...span);
  };
  const [code, content] = [written("code"), written("content")];

  if (code || written("passes") || (!found && lone)) {
    const exitCode = Number(code?.replace(/zero/i, "0") ?? 0);
    const command = readCommand(subject, code ? "exits" : found ? "passes" : "nothing", around);
    return command && exitCode >= 0 && exitCode < 256 ? { kind: "command", text, command, exitCode } : undefined;
  }
  const expect = written("absent") ? "absent" : "exists";
  const path = found ? readFile(subject, around) : undefined;
  if (!path) return undefined;
  if (!content) return { kind: "file", text, path, expect };
  const wanted = quotedOf(content);
  return wanted ? { kind: "file", text, path, expect: "contains", content: wanted } : undefined;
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
function readFile(subject: string, around: Surroundings): string | undefined {
  const written = subject.replace(AROUND_FILE, "");
  const calledFile = /\b(?:file|folder|directory)\b/i.test(subject.replace(written, ""));
  const found = pathOf(written.replace(`${around.root}/`, "./"), around);
  if (!found || /[*?]|(?<!\$)\{|^~|\$(?!\{?CSA_)/.test(found.path)) return undefined;
  // "tests exist" asks for more than the folder of that name.
  if (/^(?:tests?|specs?|docs?|documentation|examples?|migrations?|types)$/i.test(written) && !calledFile)
    return undefined;
  const likely = found.path.indexOf("/") > 0;
  return found.sure || calledFile || likely ? tidyPath(found.path) : undefined;
}
