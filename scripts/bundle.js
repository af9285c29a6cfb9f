// Builds dist/: a small client, the supervisor that does the work, and what it loads for an ACP tool.
// CommonJS starts faster than ES modules.
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";

process.chdir(path.join(import.meta.dirname, ".."));

/** Otherwise esbuild copies all that Node's module exports for each file that imports it, at every start. */
const importOnce = {
  name: "import-once",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:(fs|os|path|process)$/ }, ({ path, kind, namespace }) =>
      kind === "import-statement" && namespace === "file" ? { path, namespace: "once" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "once" }, async ({ path }) => {
      const names = Object.keys(await import(path)).filter((name) => name !== "default");
      const named = names.map((name) => `export const ${name} = /* @__PURE__ */ (() => whole.${name})();`);
      return { contents: `const whole = require("${path}"); export default whole; ${named.join("")}` };
    });
  },
};

const { outputFiles, metafile } = await build({
  entryPoints: {
    cli: "src/cli/start.ts",
    supervisor: "src/supervisor.ts",
    acp: "src/agents/acp/dialogue.ts",
    lanes: "src/cli/lanes/main.ts",
    schedule: "src/org/loops/schedule.ts",
    report: "src/report/main.ts",
    watch: "src/watch/main.ts",
    mcp: "src/mcp/server.ts",
    setup: "src/setup/main.ts",
    library: "src/library/index.ts",
    receipts: "src/receipts.ts",
    workflow: "src/cluster/workflow.ts",
    "launch-supervisor": "src/launch-supervisor.ts",
  },
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  external: ["@temporalio/*"],
  platform: "node",
  target: "node20",
  format: "cjs",
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 200,
  loader: { ".css": "text", ".md": "text", ".sh": "text" },
  define: { "import.meta.dirname": "__dirname" },
  plugins: [importOnce],
  metafile: true,
  write: false,
  logLevel: "warning",
});

fs.mkdirSync("dist", { recursive: true });
for (const { path: file, text } of outputFiles) replace(file, inAscii(text));
replace("dist/THIRD-PARTY-LICENSES.txt", licenses());

/** esbuild leaves regular expressions as they are, and one wide character doubles the memory that V8 gives a whole source. */
function inAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** A csa that is starting meanwhile gets the old file or the new one. */
function replace(file, contents) {
  fs.writeFileSync(`${file}.${process.pid}`, contents);
  fs.renameSync(`${file}.${process.pid}`, file);
}

function licenses() {
  const packages = Object.keys(metafile.inputs).flatMap(
    (file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
  );
  const notices = [...new Set(packages)].sort().map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
    const file = fs.readdirSync(folder).find((entry) => /^licen[sc]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? fs.readFileSync(path.join(folder, file), "utf8").trim() : ""}\n`;
  });
  return notices.join(`\n${"-".repeat(80)}\n\n`);
}
