import type { Line } from "./lines.ts";
import { anyOf, pattern } from "./phrases.ts";
import { labelEffect } from "./scope-words.ts";

const ASIDE = pattern`^(?:${anyOf("additional more extra other implementation background")} )?${anyOf(`
  notes context background references? hints? tips examples? appendix resources links logs? details information
  rationale motivation history goal task approach plan steps instructions
`)}$`;

/** Words of a label that may well head more criteria or more scope. */
const PART_OF_SECTION = pattern`\b${anyOf(`
  tests? checks? lint build commands? verif\\w+ validat\\w+ criteria manual automated also and must required
  allow\\w* forbid\\w* not don['’]t never only except exclu\\w+ includ\\w+ off.limits read.only protected frozen
  edit\\w* modify touch important warning mandatory
`)}\b`;

const READS_AS_RULE = /\bexits \d|` passes|^(?:do not|don['’]t|never|only) (?:edit|modify|touch)/i;

/** The words of a label or title without its marks. */
export function labelName(text: string): string {
  return text.replace(/^[*_]{1,3}(?=\p{L})|(?<=[\p{L})])[*_]{0,3}:?[*_]{0,3}$|:$/gu, "");
}

/** Whether the line is a title or a label, with nothing after it. */
export function isLabel({ text, level, underlined }: Line): boolean {
  if (level !== undefined && !underlined) return true;
  return /:[*_]{0,3}$|^(\*\*|__)\p{L}[\p{L} '’-]{1,60}\1$/u.test(text) || labelEffect(text) === "forbid";
}

/** Whether an unknown heading ends the section. In doubt it does not, since what follows would be dropped. */
export function endsSection(line: Line, opening: Line, first: Line | undefined, next: Line | undefined): boolean {
  if (line.bullet || line.fence || line.indent > opening.indent || (line.quoted && !opening.quoted)) return false;
  if (line.level && opening.level && line.level > opening.level) return false;
  if (!line.level && !line.text.includes(":") && !/^[*_]/.test(line.text)) return false;
  const name = labelName(/^[^:]{1,80}(?::|$)/.exec(line.text)?.[0] ?? "");
  const hasText = !isLabel(line) && !line.underlined;
  if (ASIDE.test(name)) return !hasText || (line.text.includes(":") && (line.apart || name === name.toUpperCase()));
  if (hasText || PART_OF_SECTION.test(name) || labelEffect(name)) return false;
  if (next && !next.fence && READS_AS_RULE.test(next.text.slice(0, 400))) return false;
  if (line.underlined) return line.apart && opening.underlined === true && /^[\p{L} ]+$/u.test(name);
  if (line.level && opening.level) return true;
  // A section that begins with a title is divided by titles.
  if (!first || (isLabel(first) && first.level === line.level && isCapitals(first) === isCapitals(line))) return false;
  return line.level !== undefined || (isCapitals(line) && !opening.level);
}

function isCapitals({ text }: Line): boolean {
  return /^[*_]{0,3}[A-Z][A-Z &/-]{2,60}[*_:]{1,4}$/.test(text);
}
