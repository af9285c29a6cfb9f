import path from "node:path";
import { write } from "../../system/files.ts";
import { findProgram } from "../../system/programs.ts";
import { packagePath, stateHome } from "../../system/state.ts";
import { shellWord } from "../../system/text.ts";
import { CHANNEL_VARIABLE } from "../channel.ts";
import gitShim from "./git-shim.sh?raw";

/** Writes the `csa` and `git` that come first on an agent's PATH. They carry what they need, whatever the agent unsets. */
export function writeShims(folder: string, { workspace, channel }: { workspace: string; channel: string }): void {
  const assign = (values: Record<string, string>): string =>
    Object.entries(values)
      .map(([name, value]) => `${name}=${shellWord(value)}`)
      .join(" ");
  const context = assign({ [CHANNEL_VARIABLE]: channel, XDG_STATE_HOME: stateHome() });
  const csa = [process.execPath, packagePath("bin/csa.js")].map(shellWord).join(" ");
  write(path.join(folder, "csa"), `#!/bin/sh\nexport ${context}\nexec ${csa} "$@"\n`, 0o700);
  write(
    path.join(folder, "git"),
    `#!/bin/sh\n${assign({ csa_git: findProgram("git") ?? "", csa_workspace: workspace })}\n${gitShim}`,
    0o700,
  );
}
