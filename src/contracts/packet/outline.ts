import { UserError } from "../../system/errors.ts";
import { normalizeSaved } from "../../system/text.ts";
import { findBlocks } from "./blocks.ts";
import { type Entry, nest } from "./entries.ts";
import type { Section } from "./headings.ts";
import { type Line, readLines } from "./lines.ts";

/** What stands under the scope and DONE WHEN headings of a packet. */
export function outline(text: string): Entry[] {
  const lines = readLines(text);
  const blocks = findBlocks(lines);
  refuseSwallowed(lines, new Set(blocks.map(({ section }) => section)));
  const certain = new Set(blocks.filter((block) => !block.embedded && !block.labelled).map(({ section }) => section));
  return blocks.flatMap(({ section, line, lines: under, embedded, continued }) => {
    if (continued && certain.has(section)) return [];
    // Pasted text must neither widen the packet's own scope nor get its commands run.
    const doubtful = embedded && certain.has(section) && (section === "scope" || line.quoted);
    return nest(under, { section, origin: doubtful ? "pasted" : "packet" });
  });
}

/** The same for the value of a flag or a TOML key. */
export function outlineValue(value: string, within: Section): Entry[] {
  const text = normalizeSaved(value).trim();
  // One word has no layout: `*` is no bullet, and `scope` no heading.
  if (/^\S+$/.test(text)) return [{ section: within, origin: "value", text, bullet: true, isParent: false }];
  return findBlocks(readLines(normalizeSaved(value)), within).flatMap(({ section, lines }) =>
    nest(lines, { section, origin: "value" }),
  );
}

/** One missing end shifts every later fence, so the heading may be in any of them. */
function refuseSwallowed(lines: Line[], found: Set<Section>): void {
  const wrapsAll = lines.length === 1;
  if (!wrapsAll && lines.every(({ fence }) => fence?.closed !== false)) return;
  for (const { fence, text } of lines) {
    if (!fence) continue;
    const inside = findBlocks(readLines(text.replace(/```|~~~/g, "")));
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
