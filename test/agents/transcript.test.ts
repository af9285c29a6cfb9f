import { expect, test } from "vitest";
import { FIX, succeeds, TASK } from "./script.ts";
import { TOOLS } from "./tools.ts";
import { newUser } from "./user.ts";

const BY_ACP = { gemini: ["gemini", "--acp"], opencode: ["opencode", "acp"] };

test.for([...TOOLS.map(({ name }) => [name, []]), ...Object.entries(BY_ACP)])(
  "the logs retell the calls of %s %j, and what they gave",
  async ([name, acp]) => {
    const user = await newUser({ config: acp.length > 0 ? `[tools.${name}]\nacp = ${JSON.stringify(acp)}` : "" });
    const { model } = TOOLS.find((tool) => tool.name === name);
    user.models[name].answers.push(succeeds(`${FIX} && expr 6 \\* 7`));
    const { session } = await user.run("approve", ...TASK, "--tool", name, "--model", model);

    const { stdout } = await user.csa("session", "logs", session);
    // The tool's stderr is kept too, and Gemini CLI warns there at any moment.
    expect(stdout).toMatch(/^> (\w+ )?echo hello > greeting.txt && expr 6 \\\* 7\n([^> ].*\n)* {4}42$/m);
    expect(stdout).toMatch(/^Done\.$/m);
    expect(stdout).not.toMatch(/^\{"/m);
  },
);
