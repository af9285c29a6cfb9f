// What a statement of DONE WHEN is about: a command, or a file.
import { isBareCommand, isCodeCommand } from "./command-words.ts";
import { pathOf, tidyPath } from "./path-words.ts";
import { codeOf, quotedOf } from "./phrases.ts";
import type { Surroundings } from "./types.ts";

/** What is said of a command. The more it is, the less the command has to look like one. */
export type Claim = "exits" | "passes" | "nothing";

const AROUND_FILE = /^(?:both |the |an? )?(?:new )?(?:(?:file|folder|directory) )?| (?:file|folder|directory)$/gi;

export function readCommand(subject: string, claim: Claim, around: Surroundings): string | undefined {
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
export function readFile(subject: string, around: Surroundings): string | undefined {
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
