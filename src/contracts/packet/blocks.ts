import { cutAtHeadings, type Heading, headingOf, type Section } from "./headings.ts";
import { endsSection, labelName } from "./labels.ts";
import { type Line, readLines } from "./lines.ts";
import { labelEffect } from "./scope-words.ts";

/** One scope or DONE WHEN heading, and the lines under it. */
export interface Block {
  section: Section;
  /** The line of its heading. */
  line: Line;
  lines: Line[];
  /** Whether the heading stands where pasted text might: in a quotation, a list or the middle of a line. */
  embedded: boolean;
  /** Whether it is an indented line of a bullet in some other section, such as the input. */
  continued?: boolean;
  /** Whether the heading only forbids, as `Out of scope` does. */
  labelled?: boolean;
}

const TOP: Line = { text: "", indent: 0, bullet: false, quoted: false, apart: true, position: "start" };

/** Nothing ends the section that a flag's or a TOML key's value is `within`. */
export function findBlocks(lines: Line[], within?: Section): Block[] {
  let open: Block | undefined = within && { section: within, line: TOP, lines: [], embedded: false };
  const blocks = open ? [open] : [];
  const parts = partsOf(lines);
  for (const [at, part] of parts.entries()) {
    const heading = headingAt(part, open);
    if (heading && heading.section !== "other") {
      const continued: boolean = part.position === "continuation" && (!open || open.continued === true);
      const inPassing =
        part.bullet || part.position === "continuation" || (!open && (part.position === "middle" || part.indent >= 4));
      const embedded: boolean = part.quoted || (inPassing && (open?.section !== heading.section || open.embedded));
      const labelled = heading.label !== undefined;
      open = { section: heading.section, line: part, lines: firstLines(heading, part), embedded, labelled, continued };
      blocks.push(open);
    } else if (open && !within && (heading || endsSection(part, open.line, open.lines[0], parts[at + 1])))
      open = undefined;
    else open?.lines.push(part);
  }
  return blocks;
}

function partsOf(lines: Line[]): Line[] {
  return lines.flatMap((line) => {
    const [first = "", ...rest] = line.fence ? [line.text] : cutAtHeadings(line.text);
    if (rest.length === 0) return line;
    const { indent, quoted } = line;
    const later = (text: string): Line => ({ text, indent, bullet: false, quoted, apart: true, position: "middle" });
    return [{ ...line, text: first }, ...rest.map(later)];
  });
}

function headingAt(part: Line, open: Block | undefined): Heading | undefined {
  if (part.fence) return undefined;
  const heading = headingOf(part.text);
  const label = part.level || heading ? labelName(part.text.split(":", 1)[0] ?? "") : "";
  if (open?.section === "scope" && (!heading || (heading.section === "scope" && labelEffect(label)))) return undefined;
  if (!heading) return labelEffect(label) === "forbid" ? { section: "scope", label, rest: "" } : undefined;
  return open && isInside(part, heading, open) ? undefined : heading;
}

/** Whether a line such as `- Output: 5` is one of the section's own, though it begins like a heading. */
function isInside(part: Line, heading: Heading, { line: opening, section }: Block): boolean {
  if (heading.section === "done_when" || heading.section === section || part.text.startsWith("</")) return false;
  const isShort = /^(?:[Ii]n|[Oo]ut)puts?\b(?! [FfCc]o)/.test(part.text);
  if (part.level) return isShort && part.level > (opening.level ?? 6);
  if (part.position === "middle") return isShort && !/: \S/.test(opening.text.slice(0, 80));
  const isNested = part.position === "continuation" || (part.bullet && !opening.bullet);
  if (heading.section === "scope") return isNested && !part.text.startsWith("SCOPE");
  const isRunOn = isShort && heading.rest !== "" && !part.apart && !/: \S/.test(opening.text.slice(0, 80));
  return isNested || isRunOn || part.indent > opening.indent;
}

function firstLines({ label, rest }: Heading, { indent, quoted }: Line): Line[] {
  const line = { ...TOP, indent, quoted };
  const [after] = readLines(rest);
  const text = after?.bullet && !after.fence ? after.text : rest;
  // YAML's `scope: |` says nothing.
  const said = text && !/^[|>]-?$/.test(text) ? [{ ...line, text }] : [];
  return label ? [{ ...line, text: label, level: 1 }, ...said] : said;
}
