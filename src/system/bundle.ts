import { createRequire } from "node:module";
import { packagePath } from "./state.ts";

/** Loads dist/NAME.cjs, so that only the command that needs it pays for it. */
export function loadBundle<Exports>(name: string): Exports {
  const file = packagePath(`dist/${name}.cjs`);
  return createRequire(file)(file);
}
