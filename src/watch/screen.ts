// A full-screen view that scrolls, and leaves the terminal as it found it.
import readline from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import ansi from "ansi-escapes";
import { type Paint, truncate, widthOf } from "./style.ts";

/** Lays out what was last looked at, for a width. */
export type Picture = (width: number) => string[];

const LOOK_EVERY_MS = 1000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Returns when the user quits. A key or a resize draws the last picture again, without a new look. */
export async function showUntilQuit(look: () => Promise<Picture>, paint: Paint): Promise<void> {
  const { stdin, stdout } = process;
  let picture = await look();
  let [top, drawn] = [0, ""];
  const over = new AbortController();
  const height = (): number => Math.max(1, (stdout.rows || 24) - 1);

  const draw = (): void => {
    const lines = picture(widthOf(stdout));
    top = Math.max(0, Math.min(top, lines.length - height()));
    const shown = lines.slice(top, top + height());
    const place =
      lines.length > shown.length ? ` · ↑↓ scroll · ${top + 1}-${top + shown.length} of ${lines.length}` : "";
    const footer = paint("dim", truncate(`q quit${place}`, widthOf(stdout)));
    const rows = Array.from({ length: height() }, (_, row) => shown[row] ?? "");
    const frame = [...rows, footer].map((text, row) => ansi.cursorTo(0, row) + ansi.eraseLine + text).join("");
    if (frame !== drawn) stdout.write(frame);
    drawn = frame;
  };
  const redraw = (): void => {
    drawn = "";
    draw();
  };
  const quit = (): void => over.abort();
  const press = (_: unknown, { name = "", ctrl }: readline.Key): void => {
    const [page, all] = [height(), Number.MAX_SAFE_INTEGER];
    const moves = { up: -1, k: -1, down: 1, j: 1, pageup: -page, pagedown: page, space: page, home: -all, end: all };
    if (name === "q" || (ctrl && (name === "c" || name === "d"))) quit();
    top += moves[name as keyof typeof moves] ?? 0;
    draw();
  };

  for (const signal of SIGNALS) process.on(signal, quit);
  if (stdin.isTTY) readline.emitKeypressEvents(stdin.setRawMode(true).on("keypress", press).on("end", quit));
  stdout.on("resize", redraw).write(ansi.enterAlternativeScreen + ansi.cursorHide);
  try {
    while (!over.signal.aborted) {
      draw();
      picture = await sleep(LOOK_EVERY_MS, undefined, { signal: over.signal }).then(look, () => picture);
    }
  } finally {
    stdout.off("resize", redraw).write(ansi.cursorShow + ansi.exitAlternativeScreen);
    if (stdin.isTTY) stdin.off("keypress", press).setRawMode(false).pause();
    for (const signal of SIGNALS) process.off(signal, quit);
  }
}
