// The bundle that draws on terminals.
import { sessionsIn } from "../client/list.ts";
import { recoverAbandoned } from "../client/wait.ts";
import { followSessions } from "../session/record.ts";
import { safeJson } from "../system/json.ts";
import { type Board, boardOf } from "./board.ts";
import { frameOf } from "./frame.ts";
import { followRoles, NOBODY, type Staff } from "./roles.ts";
import { showUntilQuit } from "./screen.ts";
import { canDraw, paintFor, widthOf } from "./style.ts";

export { openStatus } from "./status.ts";

export interface Watching {
  folder: string;
  /** Every repository's sessions. The roles are still those of the folder's. */
  all?: boolean;
  focus?: string;
  json?: boolean;
  once?: boolean;
}

export async function watch({ folder, all, focus, json, once }: Watching): Promise<void> {
  const { stdout } = process;
  const paint = paintFor(stdout);
  const read = followSessions();
  const staff = followRoles(folder);
  const look = async (): Promise<Board & Staff> => {
    const asked = focus ? NOBODY : staff();
    return { ...boardOf(sessionsIn(all || focus ? undefined : folder), read, focus), ...(await asked) };
  };
  if (json) stdout.write(`${safeJson(await look(), 2)}\n`);
  else if (once || !canDraw(stdout)) {
    const width = stdout.isTTY ? widthOf(stdout) : Number.POSITIVE_INFINITY;
    stdout.write(`${frameOf(await look(), width, paint).join("\n")}\n`);
  } else {
    await showUntilQuit(async () => {
      await recoverAbandoned();
      const board = await look();
      return (width) => frameOf(board, width, paint);
    }, paint);
  }
}
