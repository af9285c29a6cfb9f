import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import type { Config } from "../../contracts/config.ts";
import { keyFile, signingKey } from "../../receipt/key.ts";
import { canAccess, lstat } from "../../system/files.ts";
import { findSandbox } from "../../system/sandbox/find.ts";
import { statePath, userConfigFile } from "../../system/state.ts";
import { type Finding, fail, ok, warn } from "./finding.ts";

const OLDEST_GIT = "2.39";
const [MB, GB] = [1e6, 1e9];
const DU_TIMEOUT_MS = 10_000;

export async function checkGit(): Promise<Finding> {
  const { stdout } = await execa("git", ["--version"], { reject: false });
  const version = /\d+(\.\d+)+/.exec(stdout)?.[0];
  if (version && version.localeCompare(OLDEST_GIT, "en", { numeric: true }) >= 0) return ok("git", version);
  return fail("git", version ? `${version} is too old` : "Not installed", `Install git ${OLDEST_GIT} or later.`);
}

export async function checkSandbox(config: Config): Promise<Finding> {
  const { name, privateNetwork } = await findSandbox(config.sandbox.enabled);
  if (name === "none")
    return warn(
      "sandbox",
      "Turned off, so agents run unconfined",
      `Take \`enabled = false\` out of ${userConfigFile()}.`,
    );
  return ok("sandbox", privateNetwork ? name : `${name}, with no private network, so checks run one at a time`);
}

/** The default key is made on first use, and one at a path of the user's is not. */
export function checkKey(config: Config): Finding {
  if (!config.receipt?.key && !lstat(keyFile(config))) return ok("key", "None yet; the first receipt makes one");
  signingKey(config);
  return ok("key", keyFile(config));
}

export async function checkDisk(): Promise<Finding> {
  const state = statePath();
  let nearest = state;
  while (!lstat(nearest)) nearest = path.dirname(nearest);
  if (!canAccess(`${nearest}/.`, fs.constants.W_OK))
    return fail("disk", `${state} cannot be written`, "Make it writable, or set XDG_STATE_HOME to another folder.");

  const { bavail, bsize } = fs.statfsSync(nearest);
  const { stdout, timedOut } = await execa("du", ["-sk", `${state}/`], { reject: false, timeout: DU_TIMEOUT_MS });
  const [free, used] = [bavail * bsize, (Number.parseInt(stdout, 10) || 0) * 1024];
  const detail = `${state} holds ${timedOut ? "too many files to count" : size(used)}; ${size(free)} free`;
  const fix = "Run `csa session clean`, or free other space.";
  if (free < 50 * MB) return fail("disk", detail, fix);
  return timedOut || free < GB || used > 20 * GB ? warn("disk", detail, fix) : ok("disk", detail);
}

function size(bytes: number): string {
  return bytes < GB ? `${Math.round(bytes / MB)} MB` : `${(bytes / GB).toFixed(1)} GB`;
}
