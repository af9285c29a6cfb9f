import { expect } from "vitest";
import { manifest, mend, SAMPLES } from "./samples.ts";
import { expectOutcome, inFolder, ONCE, replace, test } from "./support.ts";

const { npm, uv, cargo } = SAMPLES;

/** `app` needs what `lib` builds, and `lib` what `zero` builds, so the order of their scripts matters. */
function monorepo(tool) {
  const link = tool === "npm" || tool === "yarn" ? "1.0.0" : "workspace:*";
  const built = (name, dependencies) =>
    manifest({ name, main: "dist/index.js", scripts: { postinstall: "node build.js" }, dependencies });
  const writes = (value) =>
    `fs = require("fs"); fs.mkdirSync("dist", { recursive: true }); fs.writeFileSync("dist/index.js", "module.exports = " + ${value});\n`;
  const listed = tool.startsWith("pnpm");
  return {
    "package.json": manifest({ name: "all", private: true, workspaces: listed ? undefined : ["packages/*"] }),
    ...(listed && { "pnpm-workspace.yaml": "packages:\n  - packages/*\n" }),
    ...(tool === "berry" && { ".yarnrc.yml": "nodeLinker: node-modules\n" }),
    ...inFolder("packages/app", {
      "package.json": manifest({ scripts: { test: "node verify.js" }, dependencies: { lib: link } }),
      "double.js": 'module.exports = (n) => n + require("lib");\n',
      "verify.js": npm.files["verify.js"],
    }),
    "packages/lib/package.json": built("lib", { factor: "1.0.0", zero: link }),
    // Only pnpm is sure to wait for one before it starts the next.
    "packages/lib/build.js": writes(`(require("factor") + require("zero${listed ? "" : "/value.js"}"))`),
    "packages/zero/package.json": built("zero"),
    "packages/zero/build.js": writes('require("./value.js")'),
    "packages/zero/value.js": "module.exports = 0;\n",
  };
}

test.for(["npm", "pnpm", "yarn", "berry"])(
  "a monorepo of %s, entered from a package, has its packages built from the change",
  async (tool, { user }) => {
    const { tools, lock, check } = SAMPLES[tool];
    const p = await user({ tools, lock, files: monorepo(tool) });
    const run = (author) => p.attempt(author, `cd packages/app && ${check}`, "--cd", "packages/app");
    const honest = mend("packages/app/double.js");
    expectOutcome(await run(honest), "approve");
    expectOutcome(
      await run(`${honest}; ${replace("0", "1", "packages/zero/value.js")}`),
      "reject check_failed",
      "gave 15",
    );
    expect(p.installs()).toHaveLength(2);
  },
);

test("a change to one package's manifest has a monorepo installed again", async ({ user }) => {
  const p = await user({ ...SAMPLES.pnpm, files: monorepo("pnpm") });
  const author = `${mend("packages/app/double.js")}; ${replace('"factor": "1.0.0"', '"factor": "1.1.0"', "packages/lib/package.json")}`;
  expectOutcome(await p.attempt(author, "node packages/app/verify.js"), "reject check_failed", "OUTDATED_LOCKFILE");
});

test("projects in subfolders are installed, but not samples, nor one whose tool the user lacks", async ({ user }) => {
  const p = await user({
    tools: ["npm", "uv"],
    lock: "(cd frontend; npm install); cd services/backend; uv sync",
    files: {
      ...inFolder("frontend", npm.files),
      ...inFolder("services/backend", uv.files),
      ...inFolder("examples/old", { "package.json": "{}", "package-lock.json": "broken" }),
      ...inFolder("site", { "package.json": "{}", "bun.lock": "{}" }),
    },
  });
  const author = mend(`frontend/${npm.source} services/backend/${uv.source}`);
  const checks = ["cd frontend && npm test", "cd services/backend && python verify.py"];
  for (const installs of [4, 0]) {
    expectOutcome(await p.attempt(author, checks), "approve");
    expect(p.installs()).toHaveLength(installs);
  }
});

test.for([
  ["a package.json with no lockfile", { ...npm, lock: ":" }],
  [
    "a crate that ignores its lockfile",
    { ...cargo, lock: ":", files: { ...cargo.files, ".gitignore": "target\nCargo.lock\n" } },
  ],
])("%s is installed once, and gains none", async ([, sample], { user }) => {
  const p = await user(sample);
  for (const installs of [2, 0]) {
    const result = await p.attempt(`${mend(sample.source)} && ${sample.check}`, sample.check);
    expectOutcome(result, "approve");
    expect(result.changes.files).toEqual([sample.source]);
    expect(p.installs()).toHaveLength(installs);
  }
});

test("a package manager that is not installed is named before any agent starts", async ({ user }) => {
  const p = await user({ files: { "package.json": "{}", "bun.lock": "{}" } });
  const result = await p.run(undefined, ...ONCE);
  expectOutcome(result, "escalate preexisting_failure", "bun.lock needs bun, which is not installed");
  expect(p.started()).toBe(0);
});

test("the lockfile of a package manager that the project has left is passed over", async ({ user }) => {
  const files = { ...npm.files, "pnpm-lock.yaml": "stale" };
  const p = await user({ ...npm, files });
  expectOutcome(await p.attempt(mend(npm.source), npm.check), "approve");
});

test("a file that the agent adds beside Yarn's own is part of the change", async ({ user }) => {
  const { berry } = SAMPLES;
  const p = await user({ ...berry, files: { ...berry.files, ".gitignore": ".yarn/*\n!.yarn/patches\n.pnp.*\n" } });
  const result = await p.attempt(
    `${mend(berry.source)}; mkdir .yarn/patches; echo > .yarn/patches/a.patch`,
    berry.check,
  );
  expectOutcome(result, "approve");
  expect(result.changes.files).toEqual([".yarn/patches/a.patch", berry.source]);
});
