import fc from "fast-check";
import { expect, test } from "vitest";
import { checkFiles } from "../../src/evidence/check-files.ts";

const list = (paths: string): string[] => paths.trim().split(/\s+/);

const FILES = new Map(
  Object.entries({
    "package.json": JSON.stringify({
      scripts: {
        pretest: "sh a.sh",
        test: "npm run inner -- lib/x",
        inner: "node b.js && npm test",
        "lint:a": "./a.sh",
        all: "run-s lint:*",
        any: "node",
      },
    }),
    "sub/package.json": JSON.stringify({ scripts: { test: "./t" } }),
    Makefile:
      "RUN := node\n.PHONY: all\nall: first\n\t@$(RUN) b.js lib/x\nfirst: lib/x\n\t-cd sub && ./t\n\tcat $<\nagain:\n\t$(MAKE) more\ninclude x.inc\n",
    "x.inc": "more: a.sh ; sh $<\n",
    justfile:
      'tool := "b.js"\nalias c := ci\n\nci mode="x": lint\n  node {{tool}}\n\n@lint:\n  ./a.sh\n\nother:\n  sub/t\n',
    "a.sh": 'sh lib/x 2 3; [ "$(sh lib/x)" = 5 ]; sh lib/x | grep 5; sh lib/x > got',
    "outer.sh": '. ./a.sh 1; node b.js --quiet "$@" > /dev/null',
  }),
);
const CHANGED = list("a.sh b.js c.ts d.py sub/t lib/x tools/check.py cmd/check/main.go");

function among(paths: string[], ...commands: string[]): string[] {
  return checkFiles(paths, { commands, hookPaths: ["tools/hooks"], read: (path) => FILES.get(path) });
}

test.each(
  list(`
    test.sh test/a.js a/Tests/b.cs a/__tests__/b.js a.test.ts a.spec.js a_test.go test_a.py a/conftest.py src/CartTest.java
    a/fixtures/b.json a/testdata/b a.snap vitest.config.ts .eslintrc.json tsconfig.build.json package.json a/package.json
    pnpm-lock.yaml .npmrc pyproject.toml requirements-dev.txt Cargo.lock .cargo/config.toml go.mod pom.xml build.gradle.kts
    Gemfile composer.json a/A.csproj Makefile justfile Taskfile.yml node_modules/.bin/tsc .venv/bin/python .husky/pre-commit
    lefthook.yml .pre-commit-config.yaml tools/hooks/x csa.toml
  `),
)("%s is a check by its name", (path) => {
  expect(among([path])).toEqual([path]);
});

test("other names are not", () => {
  expect(among(list("lib/contest.js lib/Latest.java lib/inspect.ts lib/special/a.js README.md lib/config.ts"))).toEqual(
    [],
  );
});

test.each([
  ["sh a.sh lib/x", "a.sh"],
  ["bash -euo pipefail a.sh", "a.sh"],
  ["2>/dev/null ./a.sh >lib/x 2>&1", "a.sh"],
  [". ./a.sh", "a.sh"],
  ["sh < a.sh", "a.sh"],
  ["cat a.sh | sh", "a.sh"],
  ["t lib/x", "sub/t"],
  ["cd sub && ./t", "sub/t"],
  ["(cd sub; ./t); ./a.sh", "a.sh sub/t"],
  ["cd sub; sh ../a.sh", "a.sh"],
  ["env -u B A=1 timeout -s KILL 5 bash -c './a.sh lib/x'", "a.sh"],
  ['[ "$(./a.sh "x y")" = "`sub/t`" ]', "a.sh sub/t"],
  ['"$CSA_PROJECT_ROOT/a.sh"', "a.sh"],
  ['sh "$(git rev-parse --show-toplevel)/a.sh"', "a.sh"],
  ['. "$(dirname "$0")/../../a.sh"', "a.sh"],
  ['cd "$(git rev-parse --show-toplevel)" && sh a.sh', "a.sh"],
  ["S=a.sh; sh $S", "a.sh"],
  ['"$PYTHON" d.py', "d.py"],
  ['for f in b.js a.sh; do sh "$f"; done', "a.sh b.js"],
  ["for f in b.js lib/x; do cat $f; done", ""],
  ["#!/bin/sh\n# don't\nif true; then\n  echo lib/x\n  node \\\n b.js\nfi", "b.js"],
  ["cat <<END\nit's lib/x\nlib/x\nEND\n./a.sh", "a.sh"],
  ["sh <<'END'\n./a.sh\nEND", "a.sh"],
  ["node --import ./b.js c.ts lib/x", "b.js c.ts"],
  ["node b", "b.js"],
  ["node --test b.js c.ts", "b.js c.ts"],
  ["python3 -m tools.check lib/x", "tools/check.py"],
  ["python -m pytest d.py::case", "d.py"],
  ["npx -y tsx c.ts", "c.ts"],
  ["uv run --with x d.py", "d.py"],
  ["uv run python d.py", "d.py"],
  ["bun c.ts", "c.ts"],
  ["go run ./cmd/check lib/x", "cmd/check/main.go"],
  ["find lib -exec sh a.sh {} +", "a.sh"],
  ["eslint --config b.js lib/x", "b.js"],
  ["npm test", "a.sh b.js"],
  ["yarn all", "a.sh"],
  ["pnpm run any b.js", "b.js"],
  ["npm --prefix sub test", "sub/t"],
  ["cd sub && npm t", "sub/t"],
  ["pnpm -r test", "a.sh b.js sub/t"],
  ["make", "b.js sub/t"],
  ["make -j 4 again", "a.sh"],
  ["just c", "a.sh b.js"],
  ["sh outer.sh", "a.sh b.js"],
  ["flock -w 5 lock sh a.sh", "a.sh"],
  ["run-parts sub", "sub/t"],
  ["find sub -type f -exec sh {} +", "sub/t"],
  ["ls sub/* | xargs -n 1 sh", "sub/t"],
  ["git ls-files sub | while read f; do sh $f; done", "sub/t"],
  ['sh -c "$(cat sub/t)"', "sub/t"],
  ['eval "$(cat sub/t)"', "sub/t"],
  ["find lib | xargs grep -L x", ""],
  ["test -f lib/x && grep -q y lib/x; cat lib/x | wc -l", ""],
  ["echo './a.sh' '$(./a.sh)' # ./a.sh", ""],
  ["sh -n a.sh; node --check b.js; command -v t", ""],
  ['"$@"; pytest lib', ""],
])("%j starts %j", (command, started) => {
  expect(among(CHANGED, command).join(" ")).toBe(started);
});

test("any text is a command that can be read", () => {
  const unit = fc.constantFrom(
    ..."$(){}`'\"\\\n;&|<># =*".split(""),
    "sh ",
    "-c ",
    "npm ",
    "make ",
    "cd ",
    "a.sh",
    "<<E",
    "eval ",
  );
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 40, size: "max" }), (command) => {
      expect(among(CHANGED, "./a.sh", command)).toContain("a.sh");
    }),
    { seed: 7, numRuns: 2000 },
  );
});
