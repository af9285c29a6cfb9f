// Writes contracts/NAME.schema.json.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

process.chdir(path.join(import.meta.dirname, ".."));

// Node 20 cannot import TypeScript.
const outfile = ".cache/json-schemas.js";
await build({ entryPoints: ["scripts/json-schemas.js"], outfile, bundle: true, format: "esm", packages: "external" });
const { SCHEMAS, jsonSchema } = await import(pathToFileURL(outfile).href);

for (const name of Object.keys(SCHEMAS)) {
  fs.writeFileSync(`contracts/${name}.schema.json`, `${JSON.stringify(jsonSchema(name), null, 2)}\n`);
}
