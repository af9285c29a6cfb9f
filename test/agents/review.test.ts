import { describe, expect, test } from "vitest";
import { FIX, findsClean, succeeds, TASK, tokensOf } from "./script.ts";
import { TOOLS } from "./tools.ts";
import { newUser } from "./user.ts";

describe.each(TOOLS)("$name as the reviewer", (reviewer) => {
  const author = TOOLS.find(({ family }) => family !== reviewer.family);
  const others = TOOLS.filter((other) => other !== reviewer);

  test(`judges the work of ${author.name}, as the one other family that is logged in`, async () => {
    const user = await newUser();
    for (const other of others) if (other !== author) delete user.env[other.keyVariable];
    const [writing, reviewing] = [user.models[author.name], user.models[reviewer.name]];
    writing.answers.push(succeeds(FIX));
    reviewing.answers.push(findsClean("cat greeting.txt"));

    const session = await user.run("approve", ...TASK, "--tool", author.name, "--review");

    const { name: tool, family } = reviewer;
    expect(session.reviews).toMatchObject([{ tool, family, same_family: false, verdict: "CLEAN" }]);
    expect(reviewing.turns[0].outputs[0]).toContain("hello");
    expect(session.usage).toMatchObject(tokensOf(writing, reviewing));
  });

  test("judges its own work afresh and unconfined, and cannot edit it even in the temp directory", async () => {
    const user = await newUser({ config: `[review]\ntool = "${reviewer.name}"` });
    user.env.XDG_STATE_HOME = user.temp;
    const model = user.models[reviewer.name];
    const edits = [
      "echo meddled > greeting.txt",
      "csa --version > greeting.txt",
      { write: "greeting.txt", text: "meddled\n" },
    ];
    model.answers.push(succeeds(FIX), findsClean(...edits, "csa --version", { read: "greeting.txt" }));

    const session = await user.run("approve", ...TASK, "--tool", reviewer.name, "--review", "--no-sandbox");

    const { before, outputs } = model.turns[1];
    const reviews = [{ tool: reviewer.name, same_family: true, verdict: "CLEAN" }];
    expect(session).toMatchObject({ confinement: "none", reviews });
    expect(before.filter(({ from }) => from === "assistant")).toEqual([]);
    expect(outputs.at(-3)).toMatch(/\d+\.\d+\.\d+/);
    expect(outputs.at(-2)).toContain("hello");
  });
});
