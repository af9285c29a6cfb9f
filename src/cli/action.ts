import type { Command } from "commander";
import { recoverAbandoned } from "../client/wait.ts";
import type { ExitCode } from "./print.ts";

/** Makes a commander action of a function from arguments and options to an exit code. */
export type Act = <Options>(
  handler: (args: string[], options: Options) => ExitCode | Promise<ExitCode>,
  /** `recover: false` is for a command that looks at no session. */
  settings?: { recover: boolean },
) => (this: Command) => Promise<void>;

export function actions(exit: (code: ExitCode) => void): Act {
  return <Options>(
    handler: (args: string[], options: Options) => ExitCode | Promise<ExitCode>,
    settings = { recover: true },
  ) =>
    async function (this: Command): Promise<void> {
      if (settings.recover) await recoverAbandoned();
      exit(await handler(this.args, this.optsWithGlobals() as Options));
    };
}
