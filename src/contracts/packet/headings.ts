import { anyOf, masked, pattern } from "./phrases.ts";
import type { Reading } from "./types.ts";

export type Section = Reading["section"];

export interface Heading {
  /** `other` is one of the three headings that the runner does not check. */
  section: Section | "other";
  /** The text after it on its line. */
  rest: string;
  /** Set where the heading also governs its lines, as `Out of scope` does. */
  label?: string;
}

const DONE_WHEN = anyOf(`
  done[\\x20\\x5f-]?when(?:_criteria|_conditions)? definition_of_done (?:acceptance|success|done|completion)_criteria
`);
const SCOPE = anyOf(`
  scope(?:_and|_&|_/)?[\\x20\\x5f-](?:boundar(?:y|ies)|limits|constraints) scope_of_(?:the_)?(?:work|task|changes?)
  (?:(?:task|change|edit|file)_)?scope in[\\x20-]scope
  allowed_(?:paths|files)
`);
const OUT_OF_SCOPE = anyOf("out[\\x20-]of[\\x20-]scope not_in_scope forbidden_(?:paths|files)");
const OTHER = anyOf("objectives? input_context inputs? output[\\x20\\x5f-]format outputs?");

const DECORATION = String.raw`[*_]{0,3}(?:\d{1,2}[.)] )?(?:[\u2600-\u27bf\ud83c-\ud83e\udc00-\udfff\ufe0f]{1,4} ?)?[*_]{0,3}`;
const NAME = `(?:(${DONE_WHEN})|(${SCOPE})|(${OUT_OF_SCOPE})|${OTHER})`;
const REMARK = String.raw`(?: \(([^()]{1,80})\))?`;
/** Stars after the colon close a bold heading only if a space follows: otherwise they begin a glob. */
const END = String.raw`(?:[*_]{0,3} ?[:：](?:[*_]{1,3}(?= |$))?|[*_]{0,3} [-–—=]{1,2}>?(?= )|\??[*_]{0,3}$|\*\*(?= ))`;
const HEADING = pattern`^${DECORATION}${NAME}(?:[*_]{1,3}(?= \())?${REMARK}${END}`;
const TAG = pattern`^[<[]${NAME}[>\]](?!\()`;
const CLOSING_TAG = pattern`</${NAME}>$`;
const SUBJECT = anyOf("you_are you['’]re it_is it['’]s this_is (?:the|this)_(?:task|work|job)_is");
const NO_COLON = pattern`^(?:${SUBJECT} )?done when\b:?`;
/** A remark in brackets that does not change what the heading means. */
const PLAIN_REMARK = pattern`^(?:${anyOf(`
  mechanical(?:ly)? verifi\\w+ machine check\\w+ all of these the following must hold pass be true required mandatory
  strict hard paths files globs only allowed in scope you may edit
`)}(?:[ ,-]+|$))+$`;

/** The heading that this text opens with. */
export function headingOf(text: string): Heading | undefined {
  const found = HEADING.exec(text) ?? TAG.exec(text);
  if (found) {
    const [whole, doneWhen, scope, outOfScope, remark] = found;
    const section = doneWhen ? "done_when" : scope || outOfScope ? "scope" : "other";
    const label = outOfScope ?? (remark && !PLAIN_REMARK.test(remark) ? remark : undefined);
    return { section, label, rest: text.slice(whole.length).trim() };
  }
  const bare = NO_COLON.exec(text) ?? /^SCOPE(?= [\w.*`-]{0,80}[/*])/.exec(text);
  if (bare) return { section: bare[0] === "SCOPE" ? "scope" : "done_when", rest: text.slice(bare[0].length).trim() };
  return CLOSING_TAG.exec(text)?.index === 0 ? { section: "other", rest: "" } : undefined;
}

const STARTS = [
  pattern`(?<=[.!?;|] )[*_]{0,2}(?:(?:${SUBJECT} )?done when\b|${NAME}[*_]{0,2}:)`,
  pattern`(?<= )\*\*${NAME}(?::\*\*|\*\*:)|(?<= )done when:|(?<=, )(?:done when\b|scope:)|</?${NAME}>`,
  /(?<= )(?:DONE WHEN\b|(?<!OF |IN )(?:OUT OF |IN )?SCOPE(?: BOUNDARIES)?:|(?:OBJECTIVE|INPUT|OUTPUT FORMAT):)/,
  /(?<=[^A-Z\s] )(?<!\b(?:[Oo]f|[Ii]n) )Scope(?: boundaries)?:/,
].map((start) => new RegExp(start, `${start.flags}g`));
const MENTION_BEFORE = pattern`\b${anyOf("the a an its your their each every no of in under see per to for with")} $`;
const MENTION_AFTER = pattern`^done when(?:[.,;)]|$| ${anyOf("sections? headings? lines? below above is are")}\b)`;

/** Cuts a line before each heading in its middle. Naming one, as in "see DONE WHEN below", is no heading. */
export function cutAtHeadings(text: string): string[] {
  if (!/done|scope|[:>]/i.test(text)) return [text];
  const visible = masked(text);
  const found = STARTS.flatMap((start) => [...visible.matchAll(start)]).sort((a, b) => a.index - b.index);
  const cuts = [0];
  let end = (HEADING.exec(text) ?? NO_COLON.exec(text))?.[0].length ?? 1;
  for (const { 0: name, index } of found) {
    const before = visible.slice(Math.max(0, index - 8), index);
    const after = visible.slice(index, index + 24);
    const last = index + name.length === text.length && !MENTION_BEFORE.test(before);
    const mention = !last && (MENTION_BEFORE.test(before) || MENTION_AFTER.test(after));
    if (index < end || (mention && !name.startsWith("<"))) continue;
    cuts.push(index);
    end = index + name.length;
  }
  return cuts.map((cut, at) => text.slice(cut, cuts[at + 1]).trim()).map((part) => part.replace(/ \|$/, ""));
}
