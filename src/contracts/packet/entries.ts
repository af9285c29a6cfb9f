import { head } from "../../system/text.ts";
import type { Section } from "./headings.ts";
import { isLabel, labelName } from "./labels.ts";
import type { Fence, Line } from "./lines.ts";
import { anyOf, pattern } from "./phrases.ts";

/** A line with its continuations, or a fenced block. */
export interface Entry {
  section: Section;
  /** `value` is a flag's or a TOML key's. `pasted` may be part of some text that the packet only quotes. */
  origin: "packet" | "value" | "pasted";
  text: string;
  bullet: boolean;
  fence?: Fence;
  /** The label, title or bullet that it stands under. */
  parent?: Entry;
  isParent: boolean;
}

interface Open {
  entry: Entry;
  line: Line;
  /** That of the first line under it. */
  childIndent?: number;
}

/** The end of a line that was wrapped: alone, the next line of "Do not edit anything in / deploy/" would allow it. */
const DANGLING = pattern`(?:,|&&|(?:^| )${anyOf(`
  and or nor but not in of to under inside outside within except than the from for with edit touch modify change if
  when unless
`)})$`;
const POINTS_BELOW = /\b(?:following|these|below)\b/i;

export function nest(lines: Line[], { section, origin }: Pick<Entry, "section" | "origin">): Entry[] {
  const entries: Entry[] = [];
  const open: Open[] = [];
  let above = "";
  for (const line of lines) {
    const last = open.at(-1);
    if (last && continues(line, last.line, above)) last.entry.text += ` ${line.text}`;
    else {
      while (open.length > 0 && !governs(open.at(-1), line)) open.pop();
      const parent = open.at(-1);
      if (parent) {
        parent.entry.isParent = true;
        parent.childIndent ??= line.indent;
      }
      const { text, bullet, fence } = line;
      const entry = { section, origin, text, bullet, fence, parent: parent?.entry, isParent: false };
      entries.push(entry);
      open.push({ entry, line });
    }
    above = line.text;
  }
  return entries;
}

/** The text after that of its parent, without which "new dependencies" would not say that they are forbidden. */
export function inContext({ parent }: Entry, text: string): string {
  return parent ? `${labelName(head(parent.text.slice(0, 200), 120))}: ${text}` : text;
}

function continues(line: Line, start: Line, above: string): boolean {
  if (line.bullet || line.fence || line.level || start.fence || start.level) return false;
  if (start.bullet && line.indent > start.indent) return !above.endsWith(":");
  return !line.apart && !isLabel(line) && DANGLING.test(above.slice(-12));
}

function governs(open: Open | undefined, line: Line): boolean {
  if (!open || open.line.fence) return false;
  const { line: above, childIndent = above.indent } = open;
  const titled = ({ level, underlined }: Line): number => (level && !underlined ? level : 7);
  if (titled(above) < 7 || titled(line) < 7) return titled(line) > titled(above);
  if (line.indent !== above.indent) return line.indent > above.indent;
  if (childIndent > above.indent) return false;
  const startsList = (line.bullet || line.fence !== undefined) && !above.bullet;
  if (isLabel(above) || above.underlined) return startsList || !isLabel(line);
  const isComplete = above.text.endsWith(".") || /^(?:note|nb|important|warning|hint|tip)\b\W+\w/i.test(above.text);
  return startsList && (!isComplete || POINTS_BELOW.test(above.text.slice(-200)));
}
