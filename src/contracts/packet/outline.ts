import { UserError } from "../../system/errors.ts";
import { type Entry, nest } from "./entries.ts";
import { cutAtHeadings, type Heading, headingOf, type Section } from "./headings.ts";
import { endsSection } from "./labels.ts";
import { type Line, readLines } from "./lines.ts";

export type { Entry };

interface Block {
  section: Section;
  /** The line of its heading. */
  line: Line;
  lines: Line[];
  /** Whether the heading stands where pasted text might: in a quotation, a list or the middle of a line. */
  embedded: boolean;
}

/** What stands under the scope and DONE WHEN headings. The value of a flag or a TOML key is all `within` one. */
export function outline(text: string, within?: Section): Entry[] {
  const lines = readLines(text);
  const blocks = findBlocks(lines, within);
  const certain = new Set(blocks.filter(({ embedded }) => !embedded).map(({ section }) => section));
  if (!within) refuseSwallowed(lines, new Set(blocks.map(({ section }) => section)));
  return blocks.flatMap(({ section, line, lines: under, embedded }) => {
    // Pasted text must neither widen the packet's own scope nor get its commands run.
    const doubtful = embedded && certain.has(section) && (section === "scope" || line.quoted);
    return nest(under, { section, origin: within ? "value" : doubtful ? "pasted" : "packet" });
  });
}

function findBlocks(lines: Line[], within: Section | undefined): Block[] {
  const top: Line = { text: "", indent: 0, bullet: false, quoted: false, apart: true };
  let open: Block | undefined = within && { section: within, line: top, lines: [], embedded: false };
  const blocks = open ? [open] : [];
  let bullet: Line | undefined;
  for (const line of lines) {
    const continues = bullet !== undefined && !line.bullet && line.indent > bullet.indent;
    if (!continues) bullet = line.bullet ? line : undefined;
    for (const [at, text] of (line.fence ? [line.text] : cutAtHeadings(line.text)).entries()) {
      const part = at === 0 ? { ...line, text } : { ...top, text, indent: line.indent, quoted: line.quoted };
      const heading = line.fence ? undefined : headingOf(text);
      if (!heading || (heading.section === "other" && open && (within || isInside(part, open, at > 0, continues)))) {
        if (open && !within && !line.fence && endsSection(part, { line: open.line, first: open.lines[0] })) {
          open = undefined;
        }
        open?.lines.push(part);
      } else if (heading.section === "other") open = undefined;
      else {
        const embedded = line.quoted || line.bullet || continues || (at > 0 && !open);
        open = { section: heading.section, line: part, lines: firstLines(heading, part), embedded };
        blocks.push(open);
        bullet = undefined;
      }
    }
  }
  return blocks;
}

/** Whether a line such as `- Output: 5` is one of the section's own, though it begins like a heading. */
function isInside(line: Line, { line: opening }: Block, midLine: boolean, continues: boolean): boolean {
  const isShort = /^(?:[Ii]n|[Oo]ut)puts?:/.test(line.text);
  if (midLine) return isShort && opening.text !== "" && !/[.;]$/.test(opening.text);
  if (line.level) return isShort === false && (opening.level ?? 6) < line.level && /put[s]?$/i.test(line.text);
  if (line.text.startsWith("</")) return false;
  return (
    continues ||
    line.indent > opening.indent ||
    (line.bullet && !opening.bullet) ||
    (isShort && !line.apart && !opening.text.includes(": "))
  );
}

function firstLines({ label, rest }: Heading, { indent, quoted }: Line): Line[] {
  const line = { indent, quoted, bullet: false, apart: true };
  const [after] = rest && !/^[|>]-?$/.test(rest) ? readLines(rest) : [];
  return [
    ...(label ? [{ ...line, text: label, level: 1 }] : []),
    ...(after ? [{ ...line, text: after.bullet && !after.fence ? after.text : rest }] : []),
    ...(rest === "*" ? [{ ...line, text: rest }] : []),
  ];
}

/** One missing end shifts every later fence, so the heading may be in any of them. */
function refuseSwallowed(lines: Line[], found: Set<Section>): void {
  const wrapsAll = lines.length === 1;
  if (!wrapsAll && lines.every(({ fence }) => fence?.closed !== false)) return;
  for (const { fence, text } of lines) {
    if (!fence) continue;
    const inside = findBlocks(readLines(text.replace(/```|~~~/g, "")), undefined);
    const lost = inside.find(({ section }) => !fence.closed || !found.has(section));
    if (!lost) continue;
    const heading = lost.section === "scope" ? "scope" : "DONE WHEN";
    const fault = fence.closed && wrapsAll ? "wraps the whole packet" : "is not closed";
    throw new UserError(
      `The code fence on line ${fence.lineNumber} ${fault}, so it hides the ${heading} heading.`,
      "Close the fence before that heading, or remove it.",
    );
  }
}
