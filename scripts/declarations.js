// Writes the library's type declarations. They must stand alone, as the package installs no other.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { compile } from "json-schema-to-typescript";

process.chdir(path.join(import.meta.dirname, ".."));
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "csa-declarations-"));

try {
  const emit = ["--noEmit", "false", "--noCheck", "--declaration", "--emitDeclarationOnly", "--rootDir", "."];
  execFileSync("node_modules/.bin/tsc", [...emit, "--outDir", scratch], { stdio: ["ignore", 2, 2] });
  const index = fs.readFileSync(path.join(scratch, "src/library/index.d.ts"), "utf8");

  // Node 20 cannot import TypeScript.
  const outfile = path.join(scratch, "shapes.mjs");
  await build({ entryPoints: ["src/library/shapes.ts"], outfile, bundle: true, format: "esm", platform: "node" });
  const { shapesSchema } = await import(pathToFileURL(outfile).href);
  const shapes = await compile(shapesSchema.toJSONSchema({ target: "draft-7" }), "Shapes", { bannerComment: "" });

  fs.writeFileSync("dist/shapes.d.cts", shapes);
  fs.writeFileSync("dist/library.d.cts", index.replace("./shapes.ts", "./shapes.cjs"));
} finally {
  fs.rmSync(scratch, { recursive: true });
}
