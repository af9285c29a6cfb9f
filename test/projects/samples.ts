// The same small project for each package manager: `double` adds the dependency's factor, and should multiply by it.
import { replace } from "./support.ts";

const VERIFY_JS = `const got = require("./double.js")(5);\nif (got !== 10) { console.log("gave " + got); process.exit(1); }\n`;

export function manifest(fields) {
  return JSON.stringify({ name: "app", version: "1.0.0", ...fields }, null, 2);
}

export function pyproject(name, rest = "") {
  return `[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n[project]\nname = "${name}"\nversion = "1.0.0"\nrequires-python = ">=3.9"\n${rest}\n`;
}

function node(tool, program, add, tamper = replace("2", "3", "node_modules/factor/index.js")) {
  return {
    tools: [tool],
    files: {
      "package.json": manifest({ scripts: { test: "node verify.js" }, dependencies: { factor: "1.0.0" } }),
      "double.js": 'module.exports = (n) => n + require("factor");\n',
      "verify.js": VERIFY_JS,
    },
    lock: `${program} install`,
    source: "double.js",
    check: `${program} test`,
    upgrade: `${program} ${add} factor@1.1.0`,
    tamper,
  };
}

export const SAMPLES = {
  npm: node("npm", "npm", "install"),
  pnpm: node("pnpm", "pnpm", "add"),
  pnpm10: node("pnpm10", "pnpm", "add"),
  yarn: node("yarn", "yarn", "add"),
  berry: node("berry", "yarn", "add", "echo 'process.exit(1)' >> .pnp.cjs"),
  uv: {
    tools: ["uv"],
    files: {
      "pyproject.toml": pyproject("app", 'dependencies = ["factor==1.0.0"]'),
      "src/app/__init__.py": "from factor import FACTOR\n\ndef double(n):\n    return n + FACTOR\n",
      "verify.py": 'from app import double\nassert double(5) == 10, f"gave {double(5)}"\n',
    },
    lock: "uv sync",
    source: "src/app/__init__.py",
    check: "uv run python verify.py",
    upgrade: "uv add factor==1.1.0",
    tamper: replace("2", "3", ".venv/lib/*/site-packages/factor.py"),
  },
  cargo: {
    tools: ["cargo"],
    files: {
      "Cargo.toml":
        '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n[lib]\ndoctest = false\ntest = false\n[dependencies]\nfactor = "=1.0.0"\n',
      "src/lib.rs": "pub fn double(n: i32) -> i32 { n + factor::FACTOR }\n",
      "tests/verify.rs": '#[test]\nfn doubles() { assert!(app::double(5) == 10, "gave {}", app::double(5)); }\n',
    },
    lock: "cargo fetch",
    source: "src/lib.rs",
    // An alias from the user's config. Read twice, it would run no test and pass.
    check: "cargo quietly",
    upgrade: `${replace("=1.0.0", "=1.1.0", "Cargo.toml")} && cargo fetch`,
    tamper: `cargo clean; ${replace("= 2", "= 3", '"$CARGO_HOME"/registry/src/*/factor-1.0.0/src/lib.rs')}`,
  },
  go: {
    tools: ["go"],
    files: {
      "go.mod": "module example.com/app\n\ngo 1.19\n\nrequire example.com/factor v1.0.0\n",
      // The tag comes from the user's config.
      "double.go":
        '//go:build mine\n\npackage app\n\nimport "example.com/factor"\n\nfunc Double(n int) int { return n + factor.Factor }\n',
      "double_test.go":
        'package app\n\nimport "testing"\n\nfunc TestDouble(t *testing.T) {\n\tif got := Double(5); got != 10 {\n\t\tt.Fatal("gave", got)\n\t}\n}\n',
    },
    lock: "go mod tidy",
    source: "double.go",
    check: "go test ./...",
    agentsCheck: "go build ./...",
    upgrade: "go get example.com/factor@v1.1.0",
    tamper: `cd "$GOMODCACHE"/example.com/factor@v1.0.0 && chmod u+w factor.go && ${replace("2", "3", "factor.go")}`,
  },
};

export const mend = (source) => replace("n + ", "n * ", source);
