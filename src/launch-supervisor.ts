// Runs the supervisor's bundle from V8's compiled form where there is one, which halves its start.
// That form is executable, so it lives with the state, where no confined agent can write.
import fs from "node:fs";
import { createRequire } from "node:module";
import v8 from "node:v8";
import vm from "node:vm";
import { ifThere, remove, writeWhole } from "./system/files.ts";
import { packagePath, statePath } from "./system/state.ts";

// Node's own modules come precompiled only while V8's flags are untouched, so those that are needed are loaded first.
for (const name of ["child_process", "crypto", "fs/promises", "stream/consumers", "timers/promises", "tty"])
  process.getBuiltinModule(name);
// V8 meets a flood of short-lived objects by growing its young heap, which a supervisor would then hold for hours.
v8.setFlagsFromString("--semi-space-growth-factor=1");
// Most patterns run a few times on short texts, which takes less time than optimising them would.
v8.setFlagsFromString("--regexp-tier-up-ticks=100 --no-regexp-peephole-optimization");

const file = packagePath("dist/supervisor.cjs");
const descriptor = fs.openSync(file, "r");
// V8 notices only a change of the source's length.
const { ino, ctimeMs } = fs.fstatSync(descriptor);
const cache = statePath("compiled", `${process.version}-${ino}-${ctimeMs}`);

const cachedData = ifThere(() => fs.readFileSync(cache));
const source = `(function (module, require, __dirname) {${fs.readFileSync(descriptor, "utf8")}\n})`;
const script = new vm.Script(source, { filename: file, cachedData });
const bundle = { exports: {} as typeof import("./supervisor.ts") };
script.runInThisContext()(bundle, createRequire(file), packagePath("dist"));

void bundle.exports.serve(() => {
  if (cachedData && !script.cachedDataRejected) return;
  try {
    remove(statePath("compiled"));
    writeWhole(cache, script.createCachedData());
  } catch {
    // Another supervisor is doing the same, or the disk is full. The next start is only slower.
  }
});
