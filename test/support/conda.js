import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import which from "which";

/** Finds a program on PATH, or among those installed under the prefix. */
export function locateWith(prefix, program) {
  return which.sync(program, { nothrow: true, path: `${process.env.PATH}:${prefix}/bin` });
}

/** Installs from conda-forge what the machine lacks. `packages` names each program's package. */
export async function installMissing(prefix, packages) {
  const missing = Object.keys(packages).filter((program) => !locateWith(prefix, program));
  if (missing.length === 0) return;
  const names = missing.map((program) => packages[program]);
  const micromamba = locateWith(prefix, "micromamba");
  if (!micromamba) {
    throw new Error(
      `These tests need ${missing.join(", ")} (on conda-forge: ${names.join(", ")}). Install that, or micromamba to have it done for you.`,
    );
  }
  const verb = fs.existsSync(path.join(prefix, "conda-meta")) ? "install" : "create";
  await execa(micromamba, [verb, "-qy", "-p", prefix, "-c", "conda-forge", ...names], { stdio: "inherit" });
}
