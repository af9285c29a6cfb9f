// A project whose user has real tools, each pointed at the loopback registry by the user's own config.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect } from "vitest";
import { test as base } from "../support/project.ts";
import { INSTALLED, locate, MODULES } from "./install.ts";
import { startRegistry } from "./registry.ts";

export const ONCE = ["--attempts", "1"];

const PLATFORM = `${process.platform}-${process.arch}`;
export const LEFTHOOK = ["lefthook", `lefthook-${PLATFORM}`];

/** By the name that a test asks for: the program's own name, and its file. */
const FROM_NPM = {
  pnpm: ["pnpm", `@pnpm/exe.${PLATFORM}/pnpm`],
  pnpm10: ["pnpm", "pnpm10/bin/pnpm.cjs"],
  yarn: ["yarn", "yarn/bin/yarn.js"],
  berry: ["yarn", "@yarnpkg/cli-dist/bin/yarn.js"],
  lefthook: ["lefthook", `${LEFTHOOK[1]}/bin/lefthook`],
  "lint-staged": ["lint-staged", "lint-staged/bin/lint-staged.js"],
};

const IGNORED = "node_modules/\n.yarn/\n.pnp.*\n.venv/\n__pycache__/\ntarget/\ndist/\n";

export const registry = await startRegistry();
afterAll(() => registry.stop());

const SETTINGS = {
  ".npmrc": `registry=${registry.url}/npm/\nupdate-notifier=false\naudit=false\nfetch-retries=0\n`,
  ".yarnrc": `registry "${registry.url}/npm/"\ndisable-self-update-check true\n`,
  ".yarnrc.yml": `npmRegistryServer: "${registry.url}/npm"\nunsafeHttpWhitelist: ["127.0.0.1"]\nenableTelemetry: false\n`,
  ".config/uv/uv.toml": `python-downloads = "never"\n[[index]]\nurl = "${registry.url}/simple"\ndefault = true\n`,
  ".cargo/config.toml": `[source.crates-io]\nreplace-with = "mirror"\n[source.mirror]\nregistry = "file://${registry.cargoIndex}"\n[net]\nretry = 0\n[alias]\nquietly = ["test", "--quiet"]\n`,
  ".config/go/env": `GOPROXY=${registry.url}/go\nGOSUMDB=off\nGOTOOLCHAIN=local\nGOFLAGS=-tags=mine\n`,
};

/**
 * `tools` go on the user's PATH. `lock` is what the user ran before the last commit.
 * With `home: "empty"` that happened on another machine, so that the home holds settings and no caches.
 */
async function equip(p, { tools = [], lock = ":", home = "warm", settings = {}, env = {} }) {
  for (const tool of tools) {
    const [name, file] = FROM_NPM[tool] ?? [tool];
    const program = file ? path.join(MODULES, file) : locate(tool);
    p.write(
      `../bin/${name}`,
      `#!/bin/sh\n[ -z "$CSA_SESSION_ID" ] || echo "${name} $*" >> '${p.notes}/calls'\nexec '${program}' "$@"\n`,
    );
  }
  if (tools.includes("cargo")) {
    fs.symlinkSync(path.join(path.dirname(locate("cargo")), "rustc"), `${p.top}/bin/rustc`);
    p.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? path.join(os.homedir(), ".rustup");
  }
  // Compiling Go's standard library for every test would take most of the suite's time.
  if (tools.includes("go")) fs.mkdirSync((p.env.GOCACHE = path.join(INSTALLED, "go-build")), { recursive: true });
  Object.assign(p.env, { pnpm_config_update_notifier: "false" }, env);
  for (const [name, text] of Object.entries({ ...SETTINGS, ...settings })) p.write(`../home/${name}`, text);

  const elsewhere =
    home === "empty"
      ? 'cp -R "$HOME" ../elsewhere; HOME=$(cd ../elsewhere; pwd); export XDG_CACHE_HOME="$HOME/.cache"'
      : "";
  await p.sh(`${elsewhere}\n(${lock})\ngit add -A; git commit -qnm Lock --allow-empty`);
  if (home === "empty") await p.sh("git clean -qfdx");
  p.start = await p.sh("git rev-parse HEAD");

  return Object.assign(p, {
    /** The installs since it was last asked. */
    installs() {
      const calls = (p.note("calls") ?? "").split("\n");
      p.write("../notes/calls", "");
      return calls.filter((call) => /^\w+ (ci|install|sync|fetch|mod download)\b/.test(call));
    },
    /** Runs one attempt of this author against these checks. */
    attempt(author, checks, ...flags) {
      p.agent(
        "author",
        `{ ${author}\n} > "$NOTES/author.log" 2>&1 && say success || { summary=Failed:$(tail -n 20 "$NOTES/author.log" | tr -cd '[:alnum:] /.:_-'); say partial; }`,
      );
      const doneWhen = [checks].flat().flatMap((check) => ["--done-when", `\`${check}\` exits 0`]);
      return p.run("Double the number", ...doneWhen, ...ONCE, ...flags);
    },
  });
}

export const test = base.extend({
  user: async ({ project, sandbox }, use) => {
    await use(async ({ files, ...options }) => {
      const config = { ...options.config, sandbox: { enabled: sandbox === "bubblewrap" } };
      return equip(
        await project({ reviewer: "pass", ...options, config, files: { ".gitignore": IGNORED, ...files } }),
        options,
      );
    });
  },
}).concurrent;

/** Shows the runner's reasons where the outcome is another. */
export function expectOutcome(result, outcome, why = "") {
  expect(result.outcome, `${result.why}\n${result.summary}`).toBe(outcome);
  expect(result.why).toContain(why);
}

export function inFolder(folder, files) {
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
}

/** An edit in place, as an editor makes it, which goes through a hard link. */
export function replace(from, to, file) {
  return `for f in ${file}; do text=$(sed 's/${from}/${to}/' "$f") && echo "$text" > "$f"; done`;
}
