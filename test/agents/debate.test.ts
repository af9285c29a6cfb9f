import { expect, test } from "vitest";
import { tokensOf } from "./script.ts";
import { TOOLS } from "./tools.ts";
import { newUser } from "./user.ts";

function argues(verdict, point, ...run) {
  const debate = { verdict, key_points: [point], argument: `My case: ${point}` };
  return {
    run,
    report: { result: { status: "success", summary: point }, report: { what_was_done: "Read it." }, debate },
  };
}

const PAIRS = [
  ["claude-code", "codex"],
  ["gemini", "opencode"],
];

test.for(PAIRS)("%s and %s answer each other, each in one conversation", async ([first, second]) => {
  const user = await newUser({ config: `[review]\ntool = "${second}"` });
  const [one, other] = [user.models[first], user.models[second]];
  one.answers.push(
    argues("APPROVE", "It is short", "cat greeting.txt"),
    argues("REVISE", "Perhaps"),
    argues("REJECT", "A typo"),
  );
  other.answers.push(
    argues("REJECT", "It lacks a letter"),
    argues("REJECT", "See line one"),
    argues("REJECT", "Agreed"),
  );

  const { stdout, stderr } = await user.csa("debate", "Is the greeting right?", "--tool", first, "--json");

  const family = (name) => TOOLS.find((tool) => tool.name === name).family;
  const positions = [first, second].map((tool) => ({ tool, family: family(tool), verdict: "REJECT" }));
  expect(JSON.parse(stdout), stdout + stderr).toMatchObject({
    decision: "reject",
    debate: { rounds: 3, same_family: false, positions },
    usage: tokensOf(one, other),
  });
  expect(one.turns[0].outputs[0]).toContain("helo");
  const heard = ({ turns }) => turns.map(({ prompt }) => prompt.match(/(?<=My case: ).*/g) ?? []);
  expect(heard(one)).toEqual([[], ["It lacks a letter"], ["See line one"]]);
  expect(heard(other)).toEqual([[], ["It is short", "Perhaps"], ["A typo"]]);
  for (const { turns, strays } of [one, other]) {
    expect(turns[2].before.map(({ text }) => text).join()).toContain("Is the greeting right?");
    expect(strays).toEqual([]);
  }
});
