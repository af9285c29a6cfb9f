import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../src/system/errors.ts";
import { meaning, read } from "./fixture.ts";

const RUNS = { seed: 7, numRuns: 300 };
const some = <T>(...items: T[]): fc.Arbitrary<T[]> =>
  fc.array(fc.constantFrom(...items), { minLength: 1, maxLength: 8 });

const scope = some("lib/**", "`docs/`", "Do not edit infra/", "Keep it short", "lib/ except lib/gen/");
const doneWhen = some("smoke exits 0", "`make` and `pytest` pass", "a.md exists", "It is quick", "status is success");
const style = fc.record({
  bom: fc.constantFrom("", "\uFEFF"),
  end: fc.constantFrom("\n", "\r\n", "  \n", "\n\n"),
  bullet: fc.constantFrom("", "- ", "* ", "+ ", "• ", "1. ", "2) ", "- [ ] ", "  - ", "\t", "-\u00a0"),
  heading: fc.constantFrom("@:", "## @", "**@:**", "**@**", "### @:", "@"),
  upper: fc.boolean(),
});

test("the way a packet is typed and saved does not change its meaning", () => {
  fc.assert(
    fc.property(scope, doneWhen, style, (limits, criteria, { bom, end, bullet, heading, upper }) => {
      const section = (name: string, lines: string[]): string[] => [
        heading.replace("@", upper ? name.toUpperCase() : name),
        ...lines.map((line) => bullet + line),
      ];
      const styled = bom + [...section("scope", limits), ...section("done when", criteria)].join(end);
      const plain = `SCOPE:\n- ${limits.join("\n- ")}\nDONE WHEN:\n- ${criteria.join("\n- ")}`;
      expect(meaning(read(styled))).toEqual(meaning(read(plain)));
    }),
    RUNS,
  );
});

const WORDS =
  '`make` smoke exits 0 passes and or , ; . ( ) " lib/ a.md exists only edit not except result.toml status : -';

test("a word that the runner does not know always reaches a check or a reviewer", () => {
  const words = some(...WORDS.split(" "), "exits 0", "Do not edit", "Output:", "Notes:");
  fc.assert(
    fc.property(fc.constantFrom("SCOPE", "DONE WHEN"), words, words, (heading, before, after) => {
      const line = [...before, "zebra", ...after].join(" ");
      expect(meaning(read(`${heading}:\n- ${line}`)).join("\n")).toContain("zebra");
    }),
    { ...RUNS, numRuns: 2000 },
  );
});

test("any text is read or refused with a fix", () => {
  const marks = some(
    ...WORDS.split(" "),
    " ",
    "\n",
    "\n- ",
    "\n  ",
    "```",
    "**",
    "## ",
    "SCOPE:",
    "DONE WHEN ",
    "../",
    "\0",
  );
  const text = fc.array(fc.oneof(marks, fc.array(fc.string({ unit: "binary" })))).map((parts) => parts.flat().join(""));
  fc.assert(
    fc.property(text, fc.array(text, { maxLength: 1 }), (packet, values) => {
      try {
        read(packet, { scope: values, doneWhen: values });
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
      }
    }),
    RUNS,
  );
});
