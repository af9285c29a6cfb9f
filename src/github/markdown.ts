// Other people's words inside what csa posts, and the marks by which it knows its own posts again.
import { digest } from "../system/digest.ts";
import { redact } from "../system/secrets.ts";
import { normalizeSaved, oneLine, printable } from "../system/text.ts";

/** Shows as nothing. */
const BREAK = "\u200b";

/** The starts of a mention, a reference to an issue, a mark, and a command such as `/merge`. */
const LIVE = /@|#(?=\d)|\bGH-(?=\d)|\/(?:issues|pull)\/(?=\d)|<(?=!--)|^[ \t]*\//gim;

/** Bots read the raw text, so a code block alone would not stop them. `trigger` is a further phrase that one obeys. */
export function inert(text: string, trigger = ""): string {
  const broken = redact(printable(text)).replace(LIVE, `$&${BREAK}`);
  const phrase = trigger.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/\s+/g, "\\s+");
  return trigger ? broken.replace(new RegExp(`(?=${phrase}).`, "giu"), `$&${BREAK}`) : broken;
}

/** A code block that nothing in the text can end. */
export function fenced(text: string): string {
  const fence = ticksBeyond(text, 3);
  return `${fence}text\n${text}\n${fence}`;
}

export function codeSpan(text: string): string {
  const line = oneLine(text);
  const [ticks, pad] = [ticksBeyond(line, 1), line.includes("`") || line === "" ? " " : ""];
  return ticks + pad + line + pad + ticks;
}

function ticksBeyond(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

/** `mark` is words that say which post this is. */
export function marked(text: string, mark: string): string {
  return `${text}\n\n<!-- csa:1 ${mark} -->`;
}

/** Only at the very end, where a quotation of the post does not have it. */
export function markOf(body: string): string | undefined {
  return /\n<!-- csa:1 ([\w -]+) -->$/.exec(body.trimEnd())?.[1];
}

const SECTION = /<!-- csa:1 body (\w+) -->\n([\s\S]*?)\n<!-- csa:1 end -->/;

/** The description with csa's section brought up to date. A section that somebody has edited is theirs, and stays. */
export function withSection(description: string, section: string): string {
  const wrapped = `<!-- csa:1 body ${digest(section)} -->\n${section}\n<!-- csa:1 end -->`;
  // GitHub's editor saves CRLF.
  const text = normalizeSaved(description);
  const [, written, old] = SECTION.exec(text) ?? [];
  if (!text.includes("<!-- csa:1 ")) return text.trim() ? `${description}\n\n${wrapped}` : wrapped;
  return old === undefined || old === section || written !== digest(old)
    ? description
    : text.replace(SECTION, () => wrapped);
}
