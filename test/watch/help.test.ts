import { execa } from "execa";
import { parse } from "shell-quote";
import { expect, test, vi } from "vitest";
import { main } from "../../src/cli/main.ts";
import { blocksOf, PAGES } from "../support/docs.ts";
import { CSA } from "../support/project.ts";

/** Each command in a shell block of the manual. */
const DOCUMENTED = PAGES.flatMap((page) => blocksOf(page, "sh")).flatMap(
  (block) => block.match(/(?<=^|&& |\$\()csa (?:"[^"]*"|'[^']*'|[^\n&|#)])*/gm) ?? [],
);

/** Asked in this process, as there are dozens of commands. */
async function helpOf(words) {
  const { argv, exitCode } = process;
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  // Each call would leave a listener on each stream.
  const listening = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, "on").mockReturnThis());
  try {
    process.argv = [process.execPath, CSA, ...words, "--help"];
    await main();
    expect(process.exitCode, words.join(" ")).toBe(0);
    return write.mock.calls.map(([text]) => text).join("");
  } finally {
    for (const spy of [write, ...listening]) spy.mockRestore();
    Object.assign(process, { argv, exitCode });
  }
}

/** The help of this command and of all below it, by their words. */
async function helps(words = []) {
  const help = await helpOf(words);
  const all = [[["csa", ...words].join(" "), help]];
  for (const [, name] of (/^Commands:\n(( .*\n?)+)/m.exec(help)?.[1] ?? "").matchAll(/^ {2}([a-z][\w-]*)/gm))
    if (name !== "help") all.push(...(await helps([...words, name])));
  return all;
}

test("the built csa prints the same help", async () => {
  const { stdout } = await execa(CSA, ["session", "logs", "--help"], { stripFinalNewline: false });
  expect(stdout).toBe(await helpOf(["session", "logs"]));
});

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
