import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import which from "which";

/**
 * An execa for someone with an empty home, whose `claude` is the scripted one. No variable is inherited: that keeps
 * out every login, and NODE_EXTRA_CA_CERTS, which slows each start of Node.
 */
export function createUser(scratch, claude = path.join(import.meta.dirname, "fixtures/claude.sh")) {
  const folder = fs.mkdtempSync(path.join(scratch, "user-"));
  const [home, bin] = [path.join(folder, "home"), path.join(folder, "bin")];
  for (const made of [home, bin]) fs.mkdirSync(made);
  const programs = {
    claude,
    csa: path.join(import.meta.dirname, "../bin/csa.js"),
    node: process.execPath,
    git: which.sync("git"),
    bwrap: which.sync("bwrap", { nothrow: true }),
  };
  for (const [name, file] of Object.entries(programs)) if (file) fs.symlinkSync(file, path.join(bin, name));
  const env = { HOME: home, PATH: `${bin}:/usr/bin:/bin`, GIT_CONFIG_NOSYSTEM: "1" };
  return execa({ env, extendEnv: false, cwd: folder, input: "", timeout: 300_000 });
}
