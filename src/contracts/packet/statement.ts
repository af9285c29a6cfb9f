import { anyOf, masked } from "./phrases.ts";
import { aboutCommand, SAYINGS } from "./sayings.ts";
import type { Criterion, Surroundings } from "./types.ts";

/** In "make all exits 0", "all" is the command's. */
const MODAL = `(?:(?<=\x60 )(?:all|each) )?(?:${anyOf("both still now must should also")} ){0,2}`;
const AT_ROOT = `(?: (?:in|from|at) the (?:repo|repository|project) root)?`;
const ANY_SAYING = SAYINGS.map(({ wording }, index) => `(?<saying${index}>${wording})`).join("|");
const PREDICATE = new RegExp(` ${MODAL}(?:${ANY_SAYING})${AT_ROOT}$`, "di");

/** The end of the text from "exits", "exists" or the like, if it ends as a check does. */
export function predicateOf(text: string): string | undefined {
  const at = PREDICATE.exec(masked(text))?.index;
  return at ? text.slice(at) : undefined;
}

/** Reads one statement about a command or a file. With `lone`, a code span needs nothing said of it. */
export function readStatement(text: string, lone: boolean, around: Surroundings): Criterion | undefined {
  const found = PREDICATE.exec(masked(text));
  if (!found) return lone ? aboutCommand({ text, subject: text, value: "", around }, "nothing") : undefined;
  const saying = SAYINGS.find((_, index) => found.groups?.[`saying${index}`]);
  // Of the groups that took part, the first is the whole match and the second the saying.
  const [, , span] = found.indices?.filter(Boolean) ?? [];
  return saying?.read({ text, subject: text.slice(0, found.index), value: span ? text.slice(...span) : "", around });
}
