/** Longer text is prose without a look, which bounds the work of every pattern that reads a sentence. */
export const LONGEST_SENTENCE = 16_384;

const HIDDEN = "\uE000";
const OPENER = /`{1,3}|["“({]|(?<![\p{L}\p{N}])['‘]/gu;
const CLOSERS: Record<string, string> = { "“": "”", "‘": "’", "(": ")", "{": "}" };

/** A case-blind pattern from a template, whose gaps are pieces of pattern. */
export function pattern(source: TemplateStringsArray, ...pieces: string[]): RegExp {
  return new RegExp(String.raw(source, ...pieces), "i");
}

/** A piece of pattern for any of these words, which white space separates. `_` stands for a space. */
export function anyOf(words: string): string {
  return `(?:${words.trim().split(/\s+/).join("|").replaceAll("_", " ")})`;
}

/** Words that make what stands near them conditional, optional or one choice of several. */
export const HEDGE = pattern`(?<![\w./-])${anyOf(`
  if unless when whenever while either neither otherwise until before after except optional(?:ly)? ideally given
  assuming provided one_of any_of none_of at_least_one for_example e\\.g currently today previously
`)}(?![\w/-])`;

/** The text at the same length, with the inside of backticks, quotes and brackets hidden from patterns. */
export function masked(text: string): string {
  const unclosed = new Set<string>();
  let result = "";
  OPENER.lastIndex = 0;
  for (let found = OPENER.exec(text); found; found = OPENER.exec(text)) {
    const [opener] = found;
    const closer = CLOSERS[opener] ?? opener;
    const start = OPENER.lastIndex;
    const end = unclosed.has(opener) ? -1 : text.indexOf(closer, start);
    if (end < 0) unclosed.add(opener);
    else {
      result += text.slice(result.length, start) + HIDDEN.repeat(end - start);
      OPENER.lastIndex = end + closer.length;
    }
  }
  return result + text.slice(result.length);
}

export interface Piece {
  text: string;
  start: number;
  end: number;
  /** The separator before it. */
  joint: string;
}

/** Splits at a global pattern, but never inside backticks, quotes or brackets. */
export function split(text: string, separator: RegExp): Piece[] {
  if (text.search(separator) < 0) return text ? [{ text, start: 0, end: text.length, joint: "" }] : [];
  const pieces: Piece[] = [];
  let start = 0;
  let joint = "";
  const cut = (end: number): void => {
    if (end > start) pieces.push({ text: text.slice(start, end), start, end, joint });
  };
  for (const found of masked(text).matchAll(separator)) {
    cut(found.index);
    joint = found[0];
    start = found.index + joint.length;
  }
  cut(text.length);
  return pieces;
}

/** Not after an abbreviation, nor at the dots of `go test ./... -v` or `cp a/. b`. */
const FULL_STOP = /(?<!\b(?:e\.g|i\.e|etc|vs|cf))(?:(?<=[\w`"'”’)\]}*])\. |(?<=\/)\. (?=[A-Z`]))/g;

/** Each without its closing punctuation, its bold marks or its runs of spaces. */
export function sentences(text: string): string[] {
  const tidy = /\s\s|[^\S ]/.test(text)
    ? split(text, /\s+/g)
        .map((word) => word.text)
        .join(" ")
    : text;
  const found = split(withoutBold(tidy), FULL_STOP);
  return found.map((sentence) => sentence.text.replace(/(?<=[^ .])[.;,]$|(?<=[\w`])!$/, ""));
}

/** Stars beside a slash or before an extension are a glob's. */
function withoutBold(text: string): string {
  if (!text.includes("**")) return text;
  const bold = /(?<=^| )\*\*(?![/.* ])([^*]{1,400})\*\*(?=$|[ .,:;])/g;
  let result = "";
  let from = 0;
  for (const { 0: whole, index } of masked(text).matchAll(bold)) {
    result += text.slice(from, index) + text.slice(index + 2, index + whole.length - 2);
    from = index + whole.length;
  }
  return result + text.slice(from);
}

/** What is between the backticks, if the text is one code span. */
export function codeOf(text: string): string | undefined {
  const fence = /^`{1,3}/.exec(text)?.[0];
  if (!fence || text.indexOf(fence, fence.length) !== text.length - fence.length) return undefined;
  return text.slice(fence.length, -fence.length).trim() || undefined;
}

/** What is between the quotes or backticks, if the text is one quotation. */
export function quotedOf(text: string): string | undefined {
  return codeOf(text) ?? /^(?:"([^"]+)"|'([^']+)'|“([^”]+)”|‘([^’]+)’)$/.exec(text)?.slice(1).find(Boolean);
}
