// The bundle that draws on terminals.
import { sessionsIn } from "../client/list.ts";
import { recoverAbandoned } from "../client/wait.ts";
import { followSessions } from "../session/record.ts";
import { safeJson } from "../system/json.ts";
import { type Board, boardOf } from "./board.ts";
import { frameOf } from "./frame.ts";
import { showUntilQuit } from "./screen.ts";
import { canDraw, paintFor, widthOf } from "./style.ts";

export { openStatus } from "./status.ts";

export interface Watching {
  /** Every repository's sessions if absent. */
  folder?: string;
  focus?: string;
  json?: boolean;
  once?: boolean;
}

export async function watch({ folder, focus, json, once }: Watching): Promise<void> {
  const { stdout } = process;
  const paint = paintFor(stdout);
  const read = followSessions();
  const look = (): Board => boardOf(sessionsIn(focus ? undefined : folder), read, focus);
  if (json) stdout.write(`${safeJson(look(), 2)}\n`);
  else if (once || !canDraw(stdout)) {
    const width = stdout.isTTY ? widthOf(stdout) : Number.POSITIVE_INFINITY;
    stdout.write(`${frameOf(look(), width, paint).join("\n")}\n`);
  } else {
    await showUntilQuit(async () => {
      await recoverAbandoned();
      const board = look();
      return (width) => frameOf(board, width, paint);
    }, paint);
  }
}
