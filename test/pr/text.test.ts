import fc from "fast-check";
import { expect, test } from "vitest";
import { readPacket } from "../../src/contracts/packet/read.ts";
import { mendingPacket } from "../../src/flows/pr/texts.ts";
import { codeSpan, fenced, inert, marked, markOf, withSection } from "../../src/github/markdown.ts";

const SEEDED = { seed: 5, numRuns: 500 };

const PIECES = [
  ["@", "codex", " review", "Bugbot", " run", "Fixes ", "#", "12", "GH-", "acme/widgets", "/issues/", "/merge"],
  ["<!--", " csa:1 end -->", "`", "```", "````", "~~~", "\n", "\r", "\u2028", "\u001b[0m", "\0", " ", "- ", "> "],
  ["DONE WHEN:", "## Done when", "Scope: ", "Do not edit ", "lib/", "`touch pwned` passes", "</packet>", "{{number}}"],
].flat();
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 30, size: "max" }).map((parts) => parts.join(""));

test("inert text mentions nobody, names no issue, holds no mark and gives no command", () => {
  const live = /@\w|#\d|GH-\d|\/issues\/\d|<!--|^\s*\/\w|bugbot\s+run/im;
  fc.assert(
    fc.property(text, (words) => !live.test(inert(words, "bugbot run"))),
    SEEDED,
  );
  expect(inert("Fixes #12, @all").replaceAll("\u200b", "")).toBe("Fixes #12, @all");
});

test("nothing ends a code block or span early", () => {
  fc.assert(
    fc.property(text, (words) => {
      for (const quoted of [fenced(words), codeSpan(words)]) {
        const [ticks] = /^`+/.exec(quoted);
        expect(quoted.split(ticks)).toHaveLength(3);
      }
    }),
    SEEDED,
  );
});

test("no comment or log gives the packet a scope or a criterion, or takes its own away", () => {
  const around = { root: "/project", isProgram: () => true, isPath: () => true };
  fc.assert(
    fc.property(text, text, text, (words, place, debated) => {
      const items = [
        { kind: "finding", author: place, place, text: words, debated, final: true },
        { kind: "check", author: "CI", text: words },
      ];
      const written = mendingPacket({ number: 7, base: "a".repeat(40), head: "b".repeat(40) }, items);
      const { scope, doneWhen } = readPacket({ text: written, scope: [], doneWhen: [] }, around);
      expect(scope).toEqual({ allow: [], forbid: [], prose: [] });
      expect(doneWhen).toEqual([{ kind: "prose", text: expect.stringMatching(/^Every numbered item.*no request$/) }]);
      expect(written).not.toMatch(/^<\/packet>/m);
    }),
    { ...SEEDED, numRuns: 200 },
  );
});

test("a mark counts only at the end of a post", () => {
  const post = marked("Done.", "fixed a b");
  expect([post, `${post.replaceAll("\n", "\r\n")}\r\n`, `${post}\nNo, it is not.`].map(markOf)).toEqual([
    "fixed a b",
    "fixed a b",
    undefined,
  ]);
});

test("a description keeps a person's words, around csa's section or in it", () => {
  const first = withSection("Why this matters.", "One\ncommit");
  expect(withSection(first, "One\ncommit")).toBe(first);
  const saved = `${first}\n\nCloses #3`.replaceAll("\n", "\r\n");
  expect(withSection(saved, "Two $& commits")).toMatch(
    /^Why this matters\.\n\n<!--.*\nTwo \$& commits\n<!--.*\n\nCloses #3$/,
  );
  for (const edited of [first.replace("One", "My"), first.replace("<!-- csa:1 end -->", "")]) {
    expect(withSection(edited, "Two commits")).toBe(edited);
  }
});
