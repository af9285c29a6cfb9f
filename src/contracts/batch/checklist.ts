// A Markdown checklist as tasks: each open item is one, and they run in order.
import { Lexer, type Token, type Tokens } from "marked";
import { UserError } from "../../system/errors.ts";
import { head, oneLine } from "../../system/text.ts";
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

const LIKE_AN_ITEM = /^[ \t>]*(?:(?:[-*+]|\d+[.)]) *\[ *\]|\[ +\]|\[\] )(?!\().*\S/m;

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
      const found = itemsIn(part);
      for (const item of found) items.push({ ...item, section });
      if (found.length > 0) for (const outer of section.within) outer.hasItems = true;
      else if (!part.raw.startsWith("<!--")) section.text += part.raw;
    }
  }
  return { sections, items };
}

/** What is nested in an open item is part of it. */
function itemsIn(token: Token): Omit<Item, "section">[] {
  if (token.type === "list") return (token as Tokens.List).items.flatMap(itemsIn);
  if (token.type === "list_item") {
    const { task, checked, text, tokens } = token as Tokens.ListItem;
    if (task && !checked) return [{ text, open: true }];
    return [...(task ? [{ text, open: false }] : []), ...tokens.flatMap(itemsIn)];
  }
  // Passing over it would approve the batch with that item undone.
  const stray = !/^ {0,3}(```|~~~|<!--)/.test(token.raw) && LIKE_AN_ITEM.exec(token.raw)?.[0];
  if (!stray) return [];
  throw new UserError(
    `"${head(oneLine(stray), 100)}" looks like an open item, but Markdown does not read it as one.`,
    'Write it as "- [ ] text" in a list, after a blank line. If it is no task, tick it or put it in a code fence.',
  );
}

function slugOf(text: string): string {
  const words = head(text, 200)
    .split("\n")[0]
    ?.toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["item"];
  return words.slice(0, 6).join("-").slice(0, 40).toWellFormed();
}
