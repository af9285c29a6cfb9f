import { describe, expect, test } from "vitest";
import { FIX, findsClean, succeeds, TASK, tokensOf } from "./script.ts";
import { TOOLS } from "./tools.ts";
import { newUser } from "./user.ts";

describe.each(TOOLS)("the work of $name", (author) => {
  const task = [...TASK, "--tool", author.name, "--review"];
  const others = TOOLS.filter(({ family }) => family !== author.family);
  const [reviewer] = others;

  test(`is reviewed by ${reviewer.name}`, async () => {
    const user = await newUser();
    const [writing, reviewing] = [user.models[author.name], user.models[reviewer.name]];
    writing.answers.push(succeeds(FIX));
    reviewing.answers.push(findsClean("cat greeting.txt"));

    const session = await user.run("approve", ...task);

    expect(session.reviews).toMatchObject([{ tool: reviewer.name, same_family: false, verdict: "CLEAN" }]);
    expect(reviewing.turns[0].outputs[0]).toContain("hello");
    expect(session.usage).toMatchObject(tokensOf(writing, reviewing));
  });

  test("is reviewed by a fresh agent of its own family when no other is logged in", async () => {
    const user = await newUser();
    for (const { keyVariable } of others) delete user.env[keyVariable];
    const model = user.models[author.name];
    model.answers.push(succeeds(FIX), findsClean());

    const session = await user.run("approve", ...task);

    expect(session.reviews).toMatchObject([{ tool: author.name, same_family: true, verdict: "CLEAN" }]);
    expect(model.turns[1].before.filter(({ from }) => from === "assistant")).toEqual([]);
  });

  test(`is reviewed unconfined by ${reviewer.name}, which cannot edit it`, async () => {
    const user = await newUser();
    user.models[author.name].answers.push(succeeds(FIX));
    const reviewing = user.models[reviewer.name];
    reviewing.answers.push(findsClean("echo meddled > greeting.txt", "cat greeting.txt"));

    const session = await user.run("approve", ...task, "--no-sandbox");

    expect(session).toMatchObject({ confinement: "none", reviews: [{ tool: reviewer.name, verdict: "CLEAN" }] });
    expect(reviewing.turns[0].outputs[1]).toContain("hello");
  });
});
