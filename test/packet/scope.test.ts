import { expect, test } from "vitest";
import { meaning, read } from "./fixture.ts";

const under = (lines: string): string[] => meaning(read(`Round prices.\n\nSCOPE:\n${lines}\n`));

test.each([
  ["lib/**, docs/", "+lib/**", "+docs/"],
  ["`lib/` and `README.md`.", "+lib/", "+README.md"],
  ["lib/ docs/", "+lib/", "+docs/"],
  ["lib", "+lib"],
  ["Do not edit infra/ under any circumstances", "-infra/"],
  ["Never touch infra/, for any reason.", "-infra/"],
  ["**", "+**"],
  [".", "+."],
  ["**/*.js", "+**/*.js"],
  ["./*.md", "+./*.md"],
  ["**lib/cart.js**", "+lib/cart.js"],
  ["lib/*.{js,ts}, app/(shop)/[id]/page.tsx", "+lib/*.{js,ts}", "+app/(shop)/[id]/page.tsx"],
  ["pkg/billing", "+pkg/billing"],
  ["“my notes/a.md”", "+my notes/a.md"],
  ["my notes", "+my notes"],
  ['["lib/", "docs/"]', "+lib/", "+docs/"],
  ["/srv/web shop/lib/**", "+lib/**"],
  ["`/srv/web shop/docs`", "+docs"],
  ["lib/tax.js (new file)", "+lib/tax.js"],
  ["Only edit lib/.", "+lib/"],
  ["You may only modify files under lib/ and docs/", "+lib/", "+docs/"],
  ["Edit only the lib directory", "+lib"],
  ["lib/ only", "+lib/"],
  ["Only lib/, nothing else", "+lib/"],
  ["Stay within lib/", "+lib/"],
  ["Changes are limited to lib/", "+lib/"],
  ["Do not touch anything outside lib/", "+lib/"],
  ["No changes outside of `lib/`", "+lib/"],
  ["**Allowed:** lib/", "+lib/"],
  ["Do not edit infra/, verify.sh", "-infra/", "-verify.sh"],
  ["Do **not** edit infra/", "-infra/"],
  ["Don’t modify or delete anything in infra/ or tests/", "-infra/", "-tests/"],
  ["Forbidden: infra/; tests/", "-infra/", "-tests/"],
  ["Forbidden paths: infra/", "-infra/"],
  ["Out of scope: infra/", "-infra/"],
  ["Never touch schema.sql", "-**/schema.sql"],
  ["Leave infra/ alone", "-infra/"],
  ["infra/ is off limits", "-infra/"],
  ["infra/ (do not touch)", "-infra/"],
  ["infra/ — read-only", "-infra/"],
  ["infra/ must not be changed", "-infra/"],
  ["Everything except infra/", "-infra/"],
  ["lib/**, !lib/gen/**", "+lib/**", "-lib/gen/**"],
  ["lib/** except lib/gen/", "+lib/**", "-lib/gen/"],
  ["lib/** (except lib/gen/)", "+lib/**", "-lib/gen/"],
  ["lib/, but not lib/gen/", "+lib/", "-lib/gen/"],
  ["Only edit lib/; do not touch tests/", "+lib/", "-tests/"],
  ["Only edit lib/ and do not touch tests/", "+lib/", "-tests/"],
  ["Only edit lib/. Do not touch tests/.", "+lib/", "-tests/"],
  ["Only edit lib/. do not touch tests/.", "+lib", "-tests/"],
  ["Do not edit infra/, only lib/", "+lib/", "-infra/"],
])("%s needs no reviewer", (line, ...expected) => {
  expect(under(`- ${line}`)).toEqual(expected);
});

test.each([
  ["lib/cart.js (the rounding)", "+lib/cart.js"],
  ["lib/ - no new dependencies", "+lib/"],
  ["Only edit lib/ and keep it short", "+lib/"],
  ["Keep it short. Only edit lib/.", "+lib/"],
  ["lib/ except generated code", "+lib/"],
  ["Do not edit infra/ or the pipeline", "-infra/"],
  ["Do not edit the pipeline or infra/", "-infra/"],
  ["Do not edit infra/ (another team owns it)", "-infra/"],
  ["Do not change input/output", "-input/output"],
  ["Do not edit infra/ unless you must"],
  ["Do not edit tests/ except tests/new.js"],
  ["Do not change lib/cart.js signatures"],
  ["Do not edit comments in lib/a.js, lib/b.js"],
  ["Do not change /api/cart"],
  ["Do not delete lib/cart.js"],
  ["Do not edit the tests"],
  ["If it is slow, only edit lib/"],
  ["Only change the rounding"],
  ["Only change input/output"],
  ["lib/cart.js must stay small"],
  ["lib/cart.js and its tests"],
  ["docs/ (for reference)"],
  ["infra/ - do not modify anything here"],
  ["Edit lib/, tests/ must not change"],
  ["Read docs/ first"],
  ["Keep lib/"],
  ["Edit lib/cart.js to round up"],
  ["Only write to $CSA_SESSION_DIR/artifacts/"],
  ["tests should stay green"],
  ["`roundPrice`"],
  ["Node.js"],
  ["N/A"],
  ["https://example.com/a.md"],
])("%s keeps what is certain, and is prose", (line, ...expected) => {
  expect(under(`- ${line}`)).toEqual([...expected, `scope? ${line}`]);
});

test.each([
  ["Allowed:\n- lib/\n\nForbidden:\n- infra/\n- tests/", "+lib/", "-infra/", "-tests/"],
  ["- Do not edit:\n  - infra/\n- lib/", "+lib/", "-infra/"],
  ["- Do not edit:\n- infra/\n- tests/", "-infra/", "-tests/"],
  ["- lib/\n\nFORBIDDEN:\ninfra/\ntests/", "+lib/", "-infra/", "-tests/"],
  ["lib/\nForbidden\ninfra/", "+lib/", "-infra/"],
  ["- lib/\n\n**Do not touch**\n- infra/", "+lib/", "-infra/"],
  ["- lib/\n\n### Off limits\n- infra/\n\n### Allowed\n- docs/", "+lib/", "+docs/", "-infra/"],
  ["Do not edit the following files\n- verify.sh", "-verify.sh"],
  ["Do not edit anything in\ninfra/", "-infra/"],
  ["Forbidden: infra/,\n  tests/", "-infra/", "-tests/"],
  ["Forbidden: infra/\n  tests/", "-infra/", "-tests/"],
  ["Forbidden:\n```\ninfra/\ntests/\n```", "-infra/", "-tests/"],
  ["Forbidden:\n- new packages", "scope? Forbidden: new packages"],
  ["- lib/\n- You may also edit docs/", "+lib/", "+docs/"],
  ["- lib/\n- docs/ and its images", "+lib/", "+docs/", "scope? docs/ and its images"],
  ["- lib/\nWorth reading:\n- docs/", "+lib/", "scope? Worth reading:", "scope? Worth reading: docs/"],
  ["If needed:\n- edit docs/", "scope? If needed:", "scope? If needed: edit docs/"],
])("labels and lines: %j", (lines, ...expected) => {
  expect(under(lines)).toEqual(expected);
});

test.each(["../other/", "lib/../../x.js", "/etc/hosts", "~/notes.md", "/srv/web shop2/a.js", "Do not edit ../x"])(
  "%s leaves the repository",
  (path) => {
    expect(() => under(path.includes("shop2") ? `\`${path}\`` : path)).toThrow(/outside the repository/);
    expect(() => read("Round.", { scope: [path.includes("shop2") ? `\`${path}\`` : path] })).toThrow(/outside/);
  },
);

test.each([
  ["billing", "+billing"],
  ["*", "+*"],
  ["**", "+**"],
  ["a,b, lib/*.{js,ts}", "+a", "+b", "+lib/*.{js,ts}"],
  ["!dist", "-dist"],
  ["/srv/web shop/new", "+new"],
  ["Do not edit infra/", "-infra/"],
  ["Keep it short", "scope? Keep it short"],
])("--scope %s", (value, ...expected) => {
  expect(meaning(read("Round prices.", { scope: [value] }))).toEqual(expected);
});
