import { execa } from "execa";
import { UserError } from "../errors.ts";
import { once } from "../once.ts";
import { findProgram } from "../programs.ts";
import { oneLine } from "../text.ts";
import { bubblewrap } from "./bubblewrap.ts";
import type { Sandbox } from "./policy.ts";
import { seatbelt } from "./seatbelt.ts";

const WITHOUT = "To run unconfined, pass --no-sandbox, or set `enabled = false` under [sandbox] in your user config.";

const unconfined: Sandbox = { name: "none", privateNetwork: false, endsDescendants: false, wrap: (argv) => [...argv] };

const found = once(tryCandidates);

/** The best sandbox that really starts here: an installed one may be denied its namespaces. */
export async function findSandbox(enabled: boolean): Promise<Sandbox> {
  return enabled ? found() : unconfined;
}

async function tryCandidates(): Promise<Sandbox> {
  let problem = "";
  for (const sandbox of candidates()) {
    const [program = "", ...args] = sandbox.wrap(["/bin/sh", "-c", ":"], { rules: [], network: "private" });
    const trial = await execa(program, args, { reject: false, cleanup: false, stdio: ["ignore", "ignore", "pipe"] });
    if (!trial.failed) return sandbox;
    problem = oneLine(trial.stderr || trial.shortMessage || "");
  }
  throw new UserError(
    `The sandbox cannot start: ${problem}`,
    `Allow unprivileged user namespaces, or run csa outside any other sandbox. ${WITHOUT}`,
  );
}

function candidates(): Sandbox[] {
  if (process.platform === "darwin") return [seatbelt];
  const program = findProgram("bwrap");
  if (program) return [bubblewrap(program, true), bubblewrap(program, false)];
  throw new UserError(
    "There is no sandbox: bubblewrap is not installed.",
    `Install it, for example with \`sudo apt install bubblewrap\`. ${WITHOUT}`,
  );
}
