// A Markdown checklist as tasks: each open item is one, and they run in order.
import { Lexer, type Token, type Tokens } from "marked";
import { head } from "../../system/text.ts";
import type { WrittenTask } from "./tasks.ts";

/** A heading with what stands under it, up to the next heading. */
interface Section {
  depth: number;
  /** Itself, and the sections that it lies in. */
  within: Section[];
  /** Its Markdown, but for the items. */
  text: string;
  /** Whether there is an item in it, or in a section within it. */
  hasItems: boolean;
}

interface Item {
  text: string;
  open: boolean;
  section: Section;
}

/** Undefined if the text has no item, open or ticked. */
export function readChecklist(markdown: string): WrittenTask[] | undefined {
  const { sections, items } = outline(new Lexer().blockTokens(markdown, []));
  if (items.length === 0) return undefined;
  const general = sections.filter(({ hasItems }) => !hasItems);
  const names = new Map<string, number>();
  return items.flatMap(({ text, open, section }) => {
    // Ticked items are counted too, so that ticking one renames no other.
    const slug = slugOf(text);
    const number = (names.get(slug) ?? 0) + 1;
    names.set(slug, number);
    if (!open) return [];
    // A scope or a DONE WHEN beside the list binds its items.
    const around = [...section.within, ...general].map((each) => each.text.trim()).filter(Boolean);
    const prompt = [...around, around.length > 0 ? `OBJECTIVE:\n${text}` : text].join("\n\n");
    return [{ name: number === 1 ? slug : `${slug}.${number}`, prompt, mode: "sequential" as const }];
  });
}

function outline(blocks: Token[]): { sections: Section[]; items: Item[] } {
  const sections: Section[] = [];
  const items: Item[] = [];
  const open = (depth: number): Section => {
    const section: Section = { depth, within: [], text: "", hasItems: false };
    section.within = [...(sections.at(-1)?.within ?? []).filter((outer) => outer.depth < depth), section];
    sections.push(section);
    return section;
  };
  let section = open(0);
  for (const block of blocks) {
    if (block.type === "heading") section = open(block.depth);
    for (const part of block.type === "list" ? (block as Tokens.List).items : [block]) {
      const found = part.type === "list_item" ? itemsIn(part as Tokens.ListItem) : [];
      for (const item of found) items.push({ ...item, section });
      if (found.length > 0) for (const outer of section.within) outer.hasItems = true;
      else if (!part.raw.startsWith("<!--")) section.text += part.raw;
    }
  }
  return { sections, items };
}

/** What is nested in an open item is part of it. */
function itemsIn({ task, checked, text, tokens }: Tokens.ListItem): Omit<Item, "section">[] {
  if (task && !checked) return [{ text, open: true }];
  const nested = tokens.flatMap((token) =>
    token.type === "list" ? (token as Tokens.List).items.flatMap(itemsIn) : [],
  );
  return task ? [{ text, open: false }, ...nested] : nested;
}

function slugOf(text: string): string {
  const words = head(text, 200)
    .split("\n")[0]
    ?.toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? ["item"];
  return words.slice(0, 6).join("-").slice(0, 40).toWellFormed();
}
