import type { WriteStream } from "node:tty";
import { styleText } from "node:util";
import stringWidth from "string-width";
import wrap from "wrap-ansi";
import type { Tally } from "../session/progress.ts";

export type Colour = "bold" | "dim" | "green" | "red" | "yellow" | "cyan";
export type Paint = (colour: Colour | undefined, text: string) => string;

export const plain: Paint = (_, text) => text;

/** Node's `hasColors` knows NO_COLOR, FORCE_COLOR and TERM. */
export function paintFor(stream: WriteStream): Paint {
  if (!stream.isTTY || !stream.hasColors()) return plain;
  return (colour, text) => (colour && text ? styleText(colour, text, { validateStream: false }) : text);
}

/** Whether the cursor can be moved, which it cannot in an editor's console, say. */
export function canDraw(stream: WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== "dumb";
}

/** A terminal that nobody has given a size has 0 columns. */
export function widthOf(stream: WriteStream): number {
  return stream.columns || 80;
}

/** To this many columns, with its colours and characters whole. */
export function truncate(line: string, width: number): string {
  if (stringWidth(line) <= width) return line;
  const [first] = wrap(line, Math.max(1, width - 1), { hard: true, wordWrap: false, trim: false }).split("\n");
  return `${first}…`;
}

/** Each part has a character of its own, for lack of colour, and a cell at least: one failure in 500 still shows. */
export function bar({ total, approved, failed, running }: Tally, width: number, paint: Paint): string {
  const parts = [
    { amount: approved, mark: "█", colour: "green" },
    { amount: failed, mark: "x", colour: "red" },
    { amount: running, mark: "▒", colour: "cyan" },
    { amount: total - approved - failed - running, mark: "·", colour: "dim" },
  ] as const;
  let [cells, tasks] = [width, total];
  const shown = parts.filter(({ amount }) => amount > 0);
  const drawn = shown.map(({ amount, mark, colour }, index) => {
    const share = Math.min(Math.max(1, Math.round((cells * amount) / tasks)), cells - (shown.length - 1 - index));
    cells -= share;
    tasks -= amount;
    return paint(colour, mark.repeat(share));
  });
  return `[${drawn.join("")}]`;
}
