import path from "node:path";
import { installMissing, locateWith } from "../support/conda.ts";

const PREFIX = path.resolve(import.meta.dirname, "../../.cache/tools");

export function setup() {
  return installMissing(PREFIX, { temporal: "temporalio-cli" });
}

export function temporalProgram() {
  return locateWith(PREFIX, "temporal");
}
