import { expect, test } from "vitest";
import { meaning, read } from "./fixture.ts";

const under = (lines: string): string[] => meaning(read(`Round prices.\n\nDONE WHEN:\n${lines}\n`));
const CONTRACT = "$CSA_RESULT_TOML_PATH_CONTRACT";
const fence = (language: string, body: string): string => `\`\`\`${language}\n${body}\n\`\`\``;

test.each([
  "sh verify.sh",
  "true",
  "smoke",
  "just ci-fast",
  "make all",
  "make -C lib check",
  "TZ=UTC npm test",
  "./not-yet.sh",
  "lib/sum.sh 2 3",
  "scripts/smoke",
  "test -f lib/part7",
  "test ! -e a",
  "[ -s lib/cart.js ]",
  "! grep -rq TODO lib",
  "go test ./... -race",
  "git diff --quiet .",
  "cd lib && make",
  "cd lib; make",
  "(cd lib && make)",
  "grep -q 'salt and pepper' README.md",
  'grep -q "it is  so. And" README.md',
  "time npm test",
  "cargo clippy -- -D warnings",
  "npm run test:unit",
  "$CSA_PROJECT_ROOT/verify.sh",
])("%s is a command, with or without backticks", (command) => {
  expect(under(`- ${command} exits 0`)).toEqual([`$ ${command}`]);
  expect(under(`- \`${command}\` exits 0.`)).toEqual([`$ ${command}`]);
});

test.each([
  "exits with code 0",
  "exits with status `0`",
  "must exit 0",
  "exits zero",
  "returns exit code 0",
  "passes",
  "still passes",
  "should pass",
  "succeeds",
  "is green",
  "exits 0 from the repo root",
])("a command that %s is run", (claim) => {
  expect(under(`\`npm test\` ${claim}`)).toEqual(["$ npm test"]);
  expect(under(`npm test ${claim}`)).toEqual(["$ npm test"]);
});

test.each([
  ["`smoke`", "$ smoke"],
  ["`absent-tool` exits 3", "$ absent-tool = 3"],
  ["`vitest run` passes", "$ vitest run"],
  ["``echo `date` `` exits 0", "$ echo `date`"],
  ["`$ make` passes", "$ make"],
  ["**`make` passes**", "$ make"],
  ["Running `make` exits 0", "$ make"],
  ["Lint: `make lint` passes", "$ make lint"],
  ["grep -q “a b” README.md exits\u00a00", '$ grep -q "a b" README.md'],
  ["`make a and b` passes", "$ make a and b"],
  ["`make` and `smoke` pass", "$ make", "$ smoke"],
  ["`make`, `smoke`, and `pytest` all exit 0", "$ make", "$ smoke", "$ pytest"],
  ["npm test and npm run lint exit 0", "$ npm test", "$ npm run lint"],
  ["true exits 0 and false exits 1", "$ true", "$ false = 1"],
  ["`make` passes; `smoke` passes. README.md exists.", "$ make", "$ smoke", "README.md exists"],
  ["`make` passes and the totals are rounded", "$ make", "? the totals are rounded"],
  ["`smoke` exits 0 and prints OK", "$ smoke", "? `smoke` exits 0 and prints OK"],
  ["`make` passes (all 12 cases)", "$ make", "? `make` passes (all 12 cases)"],
  ["`make` passes with no warnings", "$ make", "? `make` passes with no warnings"],
  ["The file `out/a b.txt` exists", "out/a b.txt exists"],
  ["$CSA_SESSION_DIR/artifacts/plan.md exists", "$CSA_SESSION_DIR/artifacts/plan.md exists"],
  ["${CSA_SESSION_DIR}/artifacts/plan exists", "${CSA_SESSION_DIR}/artifacts/plan exists"],
  ["/srv/web shop/lib/new.js exists", "lib/new.js exists"],
  ["a.txt and b.txt exist", "a.txt exists", "b.txt exists"],
  ["lib/old.js does not exist", "lib/old.js absent"],
  ["old.js does not exist", "old.js absent"],
  ["verify.sh no longer exists", "verify.sh absent"],
  ["README.md contains “tax and tip”", "README.md has tax and tip"],
  ['README.md contains "make exits 0".', "README.md has make exits 0"],
  ['a.md exists and contains "x" and `y`', "a.md exists", "a.md has x", "a.md has y"],
  ["docs/result.toml exists", "docs/result.toml exists"],
  [`result.toml is written to ${CONTRACT} and its status is success`, "report success"],
  ["smoke exits 0 and status is success", "$ smoke", "report success"],
  ['`$CSA_SESSION_DIR/result.toml` has status = "partial" and `make` passes', "report partial", "$ make"],
  [`${CONTRACT} exists with status in {success, error}`, "report success error"],
  ["smoke exits 0 and the report's status is success, partial, or error", "$ smoke", "report success partial error"],
  [`${CONTRACT} contains [result], [tool] and [timing]`, "report result tool timing"],
  ["[result].attempt_nonce matches $CSA_RESULT_TOML_ATTEMPT_NONCE", "report"],
])("%s", (line, ...expected) => {
  expect(under(`- ${line}`)).toEqual(expected);
});

test.each([
  "test runner exits 0",
  "test lib/cart.js exits 0",
  "make sure the build exits 0",
  "Make test exits 0",
  "find nothing wrong exits 0",
  "install script exits 0",
  "sort order passes",
  "time limit passes",
  "login succeeds",
  "node process exits 0",
  "git hook exits 0",
  "npm test in lib exits 0",
  "./verify.sh with no arguments exits 2",
  "absent-tool --fast exits 0",
  "verify.sh exits 0",
  "tests/cart.test.js passes",
  "`tests/cart.test.js` passes",
  "`roundPrice` passes",
  "`rounds half up` passes",
  "`README.md`",
  "`lib/cart.js`",
  "`make` fails",
  "`make` exits 300",
  "`make` never exits 0",
  "`smoke` exits 1 on bad input",
  "`make` passes (unless offline)",
  "`make` passes or `smoke` passes",
  "`make` passes and `smoke` passes, or the reason is given",
  "If the cache is cold and `make` exits 0, it is faster",
  "On bad input, `smoke` exits 1",
  "Prices and taxes are rounded. Totals are not.",
  "`roundPrice` does not exist",
  "`user.name` does not exist",
  "/api/cart does not exist",
  "lib/*.bak does not exist",
  "$HOME/x.txt does not exist",
  "tests exist",
  "README.md contains an example",
  'README.md does not contain "x"',
  "The reply has code 200 and status is success",
  "result.toml status is not error",
  "result.toml explains each risk",
  "result.toml has [tool] or [timing]",
  "The sales report exists",
])("%s is prose, whole", (line) => {
  expect(under(`- ${line}`)).toEqual([`? ${line}`]);
});

test.each([
  ["an indented line continues its bullet", "- `make`\n  exits 2", "$ make = 2"],
  ["a wrapped line is one", "`make` and\n`smoke` pass", "$ make", "$ smoke"],
  ["a label that only groups", "- These commands pass:\n  - `make`\n  - `smoke`", "$ make", "$ smoke"],
  ["names under a label", "- It exports:\n  - `sort`\n- `make`", "? It exports:", "? It exports: `sort`", "$ make"],
  ["a label that reverses", "These must fail:\n- `make`", "? These must fail:", "? These must fail: `make`"],
  ["a choice", "- One of:\n  - `make` passes", "? One of:", "? One of: `make` passes"],
  ["a claim over a check", "- All tests pass\n  - `make` exits 0", "? All tests pass", "$ make"],
  ["a block", fence("sh", "# quick\nmake \\\n  lint\nsmoke"), "$ make   lint", "$ smoke"],
  ["a block in a bullet", `- Run:\n  ${fence("", "  npm test")}`, "$ npm test"],
  ["a block that changes folder", fence("sh", "cd lib\nmake || smoke"), "$ cd lib && { make || smoke\n}"],
  ["a block of statements", fence("", "smoke exits 4"), "$ smoke = 4"],
  ["a block with output", fence("console", "$ smoke\nOK"), "$ smoke", "? $ smoke\nOK"],
  ["a block that should fail", fence("sh", "smoke # must fail"), "? smoke # must fail"],
  ["a block of prose", fence("", "make sure it rounds"), "? make sure it rounds"],
  ["a block of code", fence("js", "sort(prices)"), "? sort(prices)"],
  ["a block of output", `It prints:\n${fence("", "true")}`, "? It prints:", "? It prints: true"],
  [
    "a script",
    fence("sh", "if smoke; then make; fi"),
    "$ set -e\nif smoke; then make; fi",
    "? if smoke; then make; fi",
  ],
])("%s", (_name, lines, ...expected) => {
  expect(under(lines)).toEqual(expected);
});
