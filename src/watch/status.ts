// The line that a waiting command keeps up to date on a terminal.
import type { WriteStream } from "node:tty";
import ansi from "ansi-escapes";
import { type Progress, progressLine, progressOf } from "../session/progress.ts";
import { followSessions } from "../session/record.ts";
import type { Session } from "../session/session.ts";
import { bar, canDraw, type Paint, paintFor, truncate, widthOf } from "./style.ts";

export interface Status {
  show(session: Session): void;
  clear(): void;
}

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 150;
/** A window shrinks a moment before this process is told, and a line that wrapped then would stay behind. */
const [NO_WRAP, WRAP] = ["\u001b[?7l", "\u001b[?7h"];

export function openStatus(stream: WriteStream): Status {
  const read = followSessions();
  const paint = paintFor(stream);
  let [frames, drawnAt, told] = [0, 0, ""];
  // The cursor rests at the line's start. So the line is found again after a resize has wrapped it, and there is no
  // hidden cursor to restore should this process be killed.
  const draw = (line: string): void => void stream.write(`\r${ansi.eraseDown}${NO_WRAP}${line}${WRAP}\r`);
  const tell = (progress: Progress): void => {
    const { phase, attempt, tool, tasks } = progress;
    const news = JSON.stringify([phase, attempt, tool, tasks]);
    if (news !== told) stream.write(`${progressLine(progress)}\n`);
    told = news;
  };
  return {
    show(session) {
      if (Date.now() - drawnAt < FRAME_MS) return;
      drawnAt = Date.now();
      const progress = progressOf(session, read);
      if (canDraw(stream)) draw(statusLine(progress, frames++, widthOf(stream) - 1, paint));
      else tell(progress);
    },
    clear() {
      if (frames > 0) draw("");
    },
  };
}

export function statusLine(progress: Progress, frame: number, width: number, paint: Paint): string {
  const { tasks, action } = progress;
  const lead = tasks
    ? bar(tasks, Math.max(4, Math.min(24, width - 56)), paint)
    : paint("cyan", SPINNER.charAt(frame % SPINNER.length));
  // In a narrow window the tool's name gives way to what it is doing.
  const facts = progressLine({ ...progress, action: null, tool: width < 70 ? null : progress.tool });
  return truncate(`${lead} ${facts}${action ? paint("dim", ` · ${action}`) : ""}`, width);
}
