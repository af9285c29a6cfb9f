import path from "node:path";
import { lstat, readText } from "../../system/files.ts";
import { findProgram } from "../../system/programs.ts";
import type { Client } from "../client.ts";
import { CLIENTS, isOurServer, skillFile } from "../setup.ts";
import { isOurs, SKILL } from "../skill.ts";
import { type Finding, ok, refusal, warn } from "./finding.ts";

/** An upgrade of Node or of csa can leave behind what setup wrote. */
export function checkManagers(): Finding[] {
  const findings = CLIENTS.flatMap((client) => {
    try {
      return isOurServer(client) ? [checkManager(client)] : [];
    } catch (error) {
      return [warn("manager", refusal("manager", error).detail, "Correct it.")];
    }
  });
  return findings.length > 0 ? findings : [ok("manager", "None is set up; `csa setup TOOL` makes an agent one")];
}

function checkManager(client: Client): Finding {
  const { name } = client.adapter;
  const [program = "", ...args] = client.registered()?.map(String) ?? [];
  const stale = (what: string): Finding => warn("manager", `${name}: ${what}`, `Run: csa setup ${name}`);
  if (!findProgram(program) || args.some((word) => path.isAbsolute(word) && !lstat(word)))
    return stale("the server's command is gone");
  const file = skillFile(client);
  if (!lstat(file)) return stale("the skill is missing");
  if (isOurs(file) && !readText(file)?.startsWith(SKILL)) return stale("the skill is that of another release");
  return ok("manager", `${name} is set up`);
}
