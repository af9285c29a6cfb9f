import { execa } from "execa";
import { parse } from "shell-quote";
import { expect, test } from "vitest";
import { blocksOf, PAGES } from "../support/docs.ts";
import { CSA } from "../support/project.ts";

/** Each command in a shell block of the manual. */
const DOCUMENTED = PAGES.flatMap((page) => blocksOf(page, "sh")).flatMap(
  (block) => block.match(/(?<=^|&& |\$\()csa (?:"[^"]*"|'[^']*'|[^\n&|#)])*/gm) ?? [],
);

/** The help of this command and of all below it, by their words. */
async function helps(words = []) {
  const { stdout } = await execa(CSA, [...words, "--help"]);
  const names = [...(/^Commands:\n(( .*\n?)+)/m.exec(stdout)?.[1] ?? "").matchAll(/^ {2}([a-z][\w-]*)/gm)];
  const below = await Promise.all(
    names.map(([, name]) => (name === "help" ? Promise.resolve([]) : helps([...words, name]))),
  );
  return [[["csa", ...words].join(" "), stdout], ...below.flat()];
}

test("every command's help has an example, and those and the manual's use only commands and flags that exist", async () => {
  const all = await helps();
  expect(all.map(([command]) => command)).toContain("csa session logs");
  for (const [command, help] of all) {
    const examples = /^Examples?:\n(( .*\n?)+)/m.exec(help)?.[1].trim().split("\n") ?? [];
    expect.soft(examples, `${command} needs an entry in src/cli/examples.ts`).not.toEqual([]);
    for (const example of examples) expect.soft(`${example} `).toContain(`${command} `);
    for (const example of command === "csa" ? [...examples, ...DOCUMENTED] : examples) {
      const [found, usage] = all.findLast(([words]) => `${example} `.includes(`${words} `));
      expect.soft(found, example).not.toBe("csa");
      const options = usage.slice(0, usage.search(/^Examples?:/m));
      const words = parse(example.slice(example.indexOf("csa "))).filter((word) => typeof word === "string");
      const own = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
      for (const flag of own.filter((word) => /^--?[a-z-]+$/.test(word)))
        expect.soft(options, example).toMatch(new RegExp(` ${flag}[ ,]`));
    }
  }
});
