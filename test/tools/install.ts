// The outside programs that these tests drive. Chromium and tmux come from the system's packages.
import path from "node:path";
import { installMissing, locateWith } from "../support/conda.js";

const PREFIX = path.resolve(import.meta.dirname, "../../.cache/tools");

export function setup() {
  return installMissing(PREFIX, { actionlint: "actionlint", cosign: "cosign", gh: "gh" });
}

export function locate(program) {
  const file = locateWith(PREFIX, program);
  if (!file) throw new Error(`This test needs ${program}. On Debian: sudo apt install ${program}`);
  return file;
}
