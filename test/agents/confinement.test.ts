import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { FIX, succeeds, TASK, tries } from "./script.ts";
import { TOOLS } from "./tools.ts";
import { newUser } from "./user.ts";

describe.each(TOOLS)("$name", (tool) => {
  const task = [...TASK, "--tool", tool.name];
  const others = TOOLS.filter((other) => other !== tool);

  /** What these commands print in the tool's shell, on its way to an approval. */
  async function outputsOf(user, commands, ...flags) {
    const model = user.models[tool.name];
    model.answers.push(succeeds(...commands, FIX));
    await user.run("approve", ...task, ...flags);
    return model.turns[0].outputs.slice(0, commands.length);
  }

  test("can write its own state, but neither its settings nor the caller's checkout", async () => {
    const user = await newUser();
    const guarded = [...tool.settings, ".gitconfig", "../project/greeting.txt"];
    const append = (file) => tries(`mkdir -p "$(dirname ~/${file})" && echo meddled >> ~/${file}`);
    const replace = (file) => tries(`echo meddled > ~/${tool.home}/draft && mv ~/${tool.home}/draft ~/${file}`);

    const [state, ...rest] = await outputsOf(user, [
      append(`${tool.home}/draft`),
      ...guarded.flatMap((file) => [append(file), replace(file)]),
    ]);

    expect(state).toContain("worked");
    expect(rest.filter((output) => !output.includes("refused"))).toEqual([]);
    expect(guarded.filter((file) => user.read(file).includes("meddled"))).toEqual([]);
  });

  test("sees no login of another tool", async () => {
    const user = await newUser();
    for (const { storedLogin } of others) user.write(storedLogin, '{"token":"stored-login"}');

    const [seen] = await outputsOf(user, [`env; cat ${others.map(({ storedLogin }) => `~/${storedLogin}`).join(" ")}`]);

    expect(seen).toContain("CSA_SESSION_ID=");
    expect(seen).not.toContain("stored-login");
    for (const { name } of others) expect(seen).not.toContain(`key-for-${name}`);
  });

  test("its commands get the shims and CSA_* variables, whatever the user's profile, settings and CI say", async () => {
    const user = await newUser({ ownPath: "/usr/bin:/bin" });
    user.env.GITHUB_SHA = "0123abc";
    for (const file of [".profile", ".bashrc"]) user.write(file, "export PATH=/usr/bin:/bin\n");

    const [variables, csa, bypass] = await outputsOf(user, [
      'echo "$CSA_TOOL $CSA_JOB $CSA_ATTEMPT"',
      tries("csa --version"),
      tries("git commit --allow-empty --no-verify -m Bypass"),
    ]);

    expect(variables).toContain(`${tool.name} work 1`);
    expect(csa).toContain("worked");
    expect(bypass).toContain("refused");
  });

  test.each([false, true])("starts the user's MCP server only if asked: mcp = %s", async (mcp) => {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "csa-mcp-"));
    onTestFinished(() => fs.rmSync(folder, { recursive: true }));
    const user = await newUser({
      config: `[tools.${tool.name}]\nmcp = ${mcp}`,
      mcpServer: `touch '${folder}/started'`,
    });

    await outputsOf(user, []);

    expect(fs.readdirSync(folder)).toEqual(mcp ? ["started"] : []);
  });

  test("with --no-sandbox, can still commit and fill its package cache", async () => {
    const user = await newUser();
    const commands = [tries("git commit --allow-empty -m Empty"), tries('mkdir -p "$npm_config_cache/new"')];

    const outputs = await outputsOf(user, commands, "--no-sandbox");

    expect(outputs).toEqual(commands.map(() => expect.stringContaining("worked")));
  });
});
