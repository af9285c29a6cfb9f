// Installs the package managers and hook managers that the tests drive, where the machine lacks them.
import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { installMissing, locateWith } from "../support/conda.js";

export const INSTALLED = path.resolve(import.meta.dirname, "../../.cache/projects");
export const MODULES = path.join(INSTALLED, "npm/node_modules");
const CONDA = path.join(INSTALLED, "conda");

const FROM_NPM = {
  "@yarnpkg/cli-dist": "4.19.0",
  husky: "9.1.7",
  lefthook: "2.3.3",
  "lint-staged": "15.5.2",
  pnpm: "12.31.0",
  pnpm10: "npm:pnpm@10.34.11",
  yarn: "1.22.22",
};

/** Each program's package on conda-forge. */
const FROM_CONDA = { cargo: "rust", "git-lfs": "git-lfs", go: "go-nocgo", "pre-commit": "pre-commit", uv: "uv" };

export function locate(program) {
  return locateWith(CONDA, program);
}

export async function setup() {
  await Promise.all([fromNpm(), installMissing(CONDA, FROM_CONDA)]);
}

async function fromNpm() {
  const folder = path.dirname(MODULES);
  const manifest = JSON.stringify({ private: true, dependencies: FROM_NPM });
  const done = path.join(folder, "installed.json");
  if (fs.existsSync(done) && fs.readFileSync(done, "utf8") === manifest) return;
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, "package.json"), manifest);
  // lefthook's install script would put hooks into this repository.
  await execa("npm", ["install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"], {
    stdio: "inherit",
  });
  fs.writeFileSync(done, manifest);
}
