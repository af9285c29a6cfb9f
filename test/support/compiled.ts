// A supervisor compiles itself once for each home. Passing that on spares every test a fifth of its first run.
import fs from "node:fs";
import path from "node:path";
import { ifThere, list, writeWhole } from "../../src/system/files.ts";

const SHARED = path.resolve(import.meta.dirname, "../../.cache/compiled");

export function lendCompiled(state) {
  if (!fs.existsSync(path.join(state, "compiled"))) copy(SHARED, path.join(state, "compiled"));
}

/** The file's name tells which build it is for, so a new one replaces the old. */
export function keepCompiled(state) {
  const own = list(path.join(state, "compiled"));
  if (own.every((name) => list(SHARED).includes(name))) return;
  for (const name of whole(SHARED)) fs.rmSync(path.join(SHARED, name), { force: true });
  copy(path.join(state, "compiled"), SHARED);
}

function copy(from, to) {
  for (const name of whole(from))
    ifThere(() => writeWhole(path.join(to, name), fs.readFileSync(path.join(from, name))));
}

/** Another worker may be writing there. */
function whole(folder) {
  return list(folder).filter((name) => !name.endsWith(".draft"));
}
