// A role's handover is read at the start of each of its sessions, so it has a ceiling. What goes over is moved, never lost.
import { printable, lines as textOf } from "../../system/text.ts";
import { fenced, linesOf, openPage } from "./page.ts";

export const MAX_HANDOVER_LINES = 120;

const STAMP = /^Session: \S+( \|.*)?$/;

export function handoverOf(role: string): string {
  return `handover/${role}.md`;
}

export function archiveOf(role: string): string {
  return `handover/archive/${role}.md`;
}

export interface Ending {
  /** The lane's id and what it did, on one line. */
  stamp: string;
  note?: string;
}

/** Returns how many lines went to the archive. */
export function updateHandover(root: string, role: string, ending: Ending): number {
  const [page, archive] = [openPage(root, handoverOf(role)), openPage(root, archiveOf(role))];
  const pointer = `Continued in [the archive](archive/${role}.md).`;
  const { kept, moved } = underCeiling(stamped(linesOf(page.text ?? `# Handover: ${role}\n`), ending), pointer);
  // In this order, a crash in between leaves the lines in both.
  if (moved.length > 0)
    archive.save(textOf([`<!-- Moved here by ${ending.stamp.split(" ")[0]} -->`, ...moved, ""]) + (archive.text ?? ""));
  page.save(textOf(kept));
  return moved.length;
}

/** The stamp replaces the one before. The note goes on top of what is there, below any title. */
export function stamped(lines: readonly string[], { stamp, note }: Ending): string[] {
  const frontMatter = lines[0] === "---" ? lines.indexOf("---", 1) + 1 : 0;
  const rest = lines.slice(frontMatter);
  const skipBlank = (): void => {
    while (rest[0]?.trim() === "") rest.shift();
  };
  if (STAMP.test(rest[0] ?? "")) rest.shift();
  skipBlank();
  const title = rest[0]?.startsWith("# ") ? rest.splice(0, 1) : [];
  skipBlank();
  const blocks = [title, linesOf(printable(note ?? "").trim()), rest].filter((block) => block.length > 0);
  return [...lines.slice(0, frontMatter), `Session: ${stamp}`, ...blocks.flatMap((block) => ["", ...block])];
}

/** Cuts between two paragraphs and outside code, where that costs less than half of the room. */
export function underCeiling(lines: readonly string[], pointer: string): { kept: string[]; moved: string[] } {
  if (lines.length <= MAX_HANDOVER_LINES) return { kept: [...lines], moved: [] };
  const own = lines.filter((line) => line !== pointer);
  const room = MAX_HANDOVER_LINES - 2;
  const inCode = fenced(own);
  const gap = own.findLastIndex(
    (line, index) => index <= room && line.trim() === "" && !inCode[index] && !own[index - 1]?.startsWith("#"),
  );
  const cut = gap > room / 2 ? gap : room;
  return { kept: [...own.slice(0, cut), "", pointer], moved: own.slice(cut) };
}
