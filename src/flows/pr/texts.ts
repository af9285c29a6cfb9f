// What employees and debaters are told. Other people's words go in fenced, where a packet has no headings.
import type { Item } from "../../contracts/pull-request.ts";
import { fenced } from "../../github/markdown.ts";
import { renderPrompt } from "../../session/prompts.ts";
import { ends, oneLine, printable } from "../../system/text.ts";

/** The pull request, and the ends of its change. */
export interface About {
  number: number;
  base: string;
  head: string;
}

const MAX_ITEM_BYTES = 20_000;

export function mendingPacket(about: About, items: Item[]): string {
  const listed = items.map((item, index) => ({
    number: index + 1,
    kind: item.kind === "check" ? "failed check" : item.kind,
    material: materialOf(item),
    debated: item.debated ? quoted(item.debated) : "",
    final: item.final,
  }));
  return renderPrompt("pr-mend", { ...about, items: listed });
}

export function disputeQuestion(about: About, item: Item, reason: string): string {
  return renderPrompt("pr-dispute", { ...about, material: materialOf(item), reason: quoted(reason) }).trim();
}

export function reviewContext(earlier: Item[]): string | undefined {
  return earlier.length > 0 ? renderPrompt("pr-earlier", { findings: earlier.map(materialOf) }) : undefined;
}

function materialOf({ author, place, text }: Item): string {
  return quoted(`${oneLine(`From ${author}${place ? `, on ${place}` : ""}`)}\n\n${text}`);
}

/** The bar keeps a line from posing as a tag of the prompt around it. */
function quoted(text: string): string {
  return fenced(ends(printable(text), MAX_ITEM_BYTES).trimEnd().replace(/^/gm, "| "));
}
