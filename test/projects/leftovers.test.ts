// The checks run on the base first, in the workspace that then gets the change. Nothing from that may pass for the change's.
import { expect } from "vitest";
import { manifest, mend, pyproject, SAMPLES } from "./samples.ts";
import { expectOutcome, inFolder, replace, test } from "./support.ts";

const { npm, uv, cargo, go } = SAMPLES;

const LOCAL_PACKAGE = {
  ...npm.files,
  "package.json": manifest({ dependencies: { factor: "file:./libs/factor" } }),
  "libs/factor/package.json": manifest({ name: "factor" }),
  "libs/factor/index.js": "module.exports = 2;\n",
  ".npmrc": "install-links=true\n",
};

test.for(["npm", "pnpm", "pnpm10", "yarn"])(
  "%s's copy of a local package follows its source",
  async (tool, { user }) => {
    const p = await user({ ...SAMPLES[tool], files: LOCAL_PACKAGE });
    expectOutcome(await p.attempt(mend("double.js"), "node verify.js"), "approve");
    expect(p.installs()).toHaveLength(2);
    const author = `${mend("double.js")}; ${replace("2", "3", "libs/factor/index.js")}`;
    expectOutcome(await p.attempt(author, "node verify.js"), "reject check_failed", "gave 15");
  },
);

test("uv's copy of a local package follows its source", async ({ user }) => {
  const files = {
    ...uv.files,
    "pyproject.toml": pyproject(
      "app",
      'dependencies = ["factor"]\n[tool.uv.sources]\nfactor = { path = "libs/factor" }',
    ),
    ...inFolder("libs/factor", { "pyproject.toml": pyproject("factor"), "src/factor/__init__.py": "FACTOR = 2\n" }),
  };
  const p = await user({ ...uv, files });
  const author = `${mend(uv.source)}; ${replace("2", "3", "libs/factor/src/factor/__init__.py")}`;
  expectOutcome(await p.attempt(author, uv.check), "reject check_failed", "gave 15");
  expectOutcome(await p.attempt(mend(uv.source), uv.check), "approve");
});

test("a project that its own setup installs as a copy follows its source", async ({ user }) => {
  const p = await user({ ...uv, config: { run: { setup: ["uv sync --no-editable"] } } });
  expectOutcome(await p.attempt(mend(uv.source), "python verify.py"), "approve");
  expectOutcome(
    await p.attempt(replace("n + ", "n - ", uv.source), "python verify.py"),
    "reject check_failed",
    "gave 3",
  );
});

test("Python's bytecode does not outlive its source", async ({ user }) => {
  const p = await user({ ...uv, env: { PYTHONPYCACHEPREFIX: "/tmp" } });
  const compile = "python -m compileall --invalidation-mode unchecked-hash src";
  const result = await p.attempt(mend(uv.source), `python verify.py; passed=$?; ${compile} -f; exit $passed`);
  expectOutcome(result, "approve");
});

test.for([
  ["prepare", "dist"],
  ["postinstall", "node_modules/.generated"],
])("what %s builds in %s is built from the change", async ([script, folder], { user }) => {
  const files = {
    ...npm.files,
    "package.json": manifest({ scripts: { [script]: "sh build.sh" }, dependencies: { factor: "1.0.0" } }),
    "build.sh": `mkdir -p ${folder}; cp double.js verify.js ${folder}\n`,
  };
  const p = await user({ ...npm, files });
  const check = `node ${folder}/verify.js`;
  expectOutcome(await p.attempt(mend("double.js"), check), "approve");
  expectOutcome(await p.attempt(replace("n + ", "n - ", "double.js"), check), "reject check_failed", "gave 3");
  expect(p.installs()).toHaveLength(2);
});

test.for([
  ["the base", "rm part.js"],
  ["an earlier change", "echo >> double.js"],
])(
  "what postinstall generated in node_modules from a file of %s goes with that file",
  async ([origin, edit], { user }) => {
    const files = {
      ...npm.files,
      "package.json": manifest({ scripts: { postinstall: "sh build.sh" }, dependencies: { factor: "1.0.0" } }),
      "build.sh": "mkdir -p node_modules/.generated; cp *.js node_modules/.generated\n",
      ...(origin === "the base" && { "part.js": "" }),
    };
    const p = await user({ ...npm, files });
    const check = "test -e node_modules/.generated/part.js";
    if (origin !== "the base") expectOutcome(await p.attempt("touch part.js", check), "approve");
    expectOutcome(await p.attempt(edit, check), "reject check_failed");
  },
);

test("what an earlier change's install script did to a dependency does not stay", async ({ user }) => {
  const scripts = { prepare: "npm run build", build: "sh build.sh" };
  const files = {
    ...npm.files,
    "package.json": manifest({ scripts, dependencies: { factor: "1.0.0" } }),
    "build.sh": "",
  };
  const p = await user({ ...npm, files });
  await p.attempt("echo 'echo module.exports = 5 > node_modules/factor/index.js' > build.sh", "node verify.js");
  expectOutcome(await p.attempt("echo >> double.js", "node verify.js"), "reject check_failed", "gave 7");
});

test("an edit to a dependency is noticed though its size and time stay", async ({ user }) => {
  const file = "node_modules/factor/index.js";
  const p = await user(npm);
  const tamper = `cp -p ${file} before; ${replace("2", "5", file)}; touch -r before ${file}; rm before`;
  p.write("tamper.sh", tamper);
  expectOutcome(await p.attempt("echo >> double.js", [npm.check, "sh tamper.sh"]), "reject check_failed", "gave 7");
});

test("cargo keeps compiled dependencies, and nothing of the project's own", async ({ user }) => {
  const files = {
    ...cargo.files,
    "src/bin/tool.rs": "fn main() {}\n",
    // Cargo runs this again only if it finds a newer file, and a deleted one is not.
    "build.rs":
      'fn main() { println!("cargo:rerun-if-changed=build.rs"); assert!(std::path::Path::new("data").exists(), "no data"); }\n',
    data: "",
  };
  const p = await user({ ...cargo, files });
  const build = 'cargo build 2>> "$NOTES/built"';
  p.env.NOTES = p.notes;
  expectOutcome(
    await p.attempt("rm src/bin/tool.rs", `${build} && target/debug/tool`),
    "reject check_failed",
    "not found",
  );
  expect(p.note("built").match(/Compiling factor/g)).toHaveLength(1);
  expectOutcome(await p.attempt("rm data", "cargo build"), "reject check_failed", "no data");
});

test("a target folder that the user's projects share is not used", async ({ user }) => {
  const p = await user(cargo);
  p.env.CARGO_TARGET_DIR = `${p.home}/shared`;
  p.write(
    "../home/.cargo/config.toml",
    `${p.read("../home/.cargo/config.toml")}[build]\ntarget-dir = "${p.home}/shared"\n`,
  );
  expectOutcome(await p.attempt(`${mend(cargo.source)} && cargo test`, "cargo test"), "approve");
});

test("Go does not repeat the base's result for a test that starts a script", async ({ user }) => {
  const files = {
    "go.mod": "module example.com/app\n\ngo 1.19\n",
    "script_test.go":
      'package app\n\nimport (\n\t"os/exec"\n\t"testing"\n)\n\nfunc TestScript(t *testing.T) {\n\tif exec.Command("/bin/sh", "lib/run.sh").Run() != nil {\n\t\tt.Fatal("the script failed")\n\t}\n}\n',
    "lib/run.sh": "exit 0\n",
  };
  const p = await user({ tools: go.tools, files });
  expectOutcome(await p.attempt("echo 'exit 1' > lib/run.sh", go.check), "reject check_failed", "the script failed");
});
