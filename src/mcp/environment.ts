// An MCP client chooses what its servers inherit, so the environment alone does not say who is calling.
import path from "node:path";
import { agentChannel } from "../client/ask.ts";
import { CHANNEL_VARIABLE } from "../session/channel.ts";
import { type Ancestor, ancestors } from "../system/ancestors.ts";
import { UserError } from "../system/errors.ts";
import { realPath } from "../system/files.ts";
import { stateHome } from "../system/state.ts";
import { WITHHELD } from "./withheld.ts";

/** A client passes on a variable that is not set as an empty one, which could then stand in for a stored login. */
export function dropBlankVariables(): void {
  for (const [name, value] of Object.entries(process.env))
    if (value === "" && WITHHELD.test(name)) delete process.env[name];
}

/** Under an employee, every request goes to its own supervisor, which holds it to that employee's depth and scope. */
export function bindToEmployee(): void {
  const above = ancestors();
  const supervisor = above.find(isSupervisor);
  const below = supervisor ? above.slice(0, above.indexOf(supervisor)) : above;
  // The outermost is the one that the runner started. Those below it may have been given any value.
  const agent = below.findLast((ancestor) => variable(ancestor, CHANNEL_VARIABLE));
  const owner = agent ?? supervisor;
  if (!owner || isApartFrom(owner)) return;
  if (agent) {
    Object.assign(process.env, {
      [CHANNEL_VARIABLE]: variable(agent, CHANNEL_VARIABLE),
      CSA_SESSION_ID: variable(agent, "CSA_SESSION_ID"),
      XDG_STATE_HOME: stateHomeOf(agent),
    });
  }
  if (agentChannel()) return;
  throw new UserError(
    "This server was started inside a session of csa, and cannot tell for which employee.",
    "An employee delegates with the `csa` on the PATH that it was given.",
  );
}

/**
 * With a home and a state of its own, as in a test suite, the server has none of the user's logins, config or sessions,
 * and its calls are not meant for the user's supervisor.
 */
function isApartFrom(owner: Ancestor): boolean {
  const differs = (own: string | undefined, other: string): boolean => !!own && realPath(own) !== realPath(other);
  return differs(process.env.HOME, variable(owner, "HOME")) && differs(stateHome(), stateHomeOf(owner));
}

function stateHomeOf(owner: Ancestor): string {
  return variable(owner, "XDG_STATE_HOME") || path.join(variable(owner, "HOME"), ".local/state");
}

function variable({ words }: Ancestor, name: string): string {
  return words.findLast((word) => word.startsWith(`${name}=`))?.slice(name.length + 1) ?? "";
}

function isSupervisor({ words }: Ancestor): boolean {
  return words.slice(0, 2).some((word) => word.endsWith("/dist/launch-supervisor.cjs"));
}
