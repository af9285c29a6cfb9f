import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { TOOLS } from "./tools.ts";

export const PACKAGE = path.resolve(import.meta.dirname, "../..");

/** The tools take 1.2 GB, so they are no dependencies of the package. */
export const INSTALLED = path.join(PACKAGE, ".cache/agents");

export async function setup() {
  if (TOOLS.every(isInstalled)) return;
  const manifest = {
    private: true,
    dependencies: Object.fromEntries(TOOLS.map((tool) => [tool.package, tool.version])),
    // The install scripts of Claude Code and OpenCode put their binaries in place.
    allowScripts: Object.fromEntries(TOOLS.map((tool) => [tool.package, true])),
  };
  fs.rmSync(INSTALLED, { recursive: true, force: true });
  fs.mkdirSync(INSTALLED, { recursive: true });
  fs.writeFileSync(path.join(INSTALLED, "package.json"), JSON.stringify(manifest));
  await execa("npm", ["install", "--prefix", INSTALLED, "--no-audit", "--no-fund"], { stdio: "inherit" });
}

/** npm writes this file last, so an interrupted install does not count. */
function isInstalled(tool) {
  const file = path.join(INSTALLED, "node_modules/.package-lock.json");
  const packages = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")).packages : {};
  return packages[`node_modules/${tool.package}`]?.version === tool.version;
}
