import path from "node:path";
import { describe, expect, test } from "vitest";
import { calls, newManager } from "./manager.ts";
import { CHECK, FIX, succeeds } from "./script.ts";
import { TOOLS } from "./tools.ts";

const RUN = { prompt: "Correct the greeting", done_when: [CHECK], land: true };
const LANDED = /APPROVE, landed as \w+\. Session \w+/;
const SKILL = "csa-manager";

/** Claude Code sends the second whatever its tools are. */
const HARMLESS = ["AskUserQuestion", "DeferredToolPlaceholder"];

const sent = (turn) => JSON.stringify(turn.body);

test("Claude Code dispatches to Codex, which delegates to Layer 2", async () => {
  const user = await newManager();
  await user.setUp("claude-code");
  await user.setUp("codex");
  user.models.codex.answers.push(succeeds(`csa run "Mend the word" --tool claude-code --done-when '${CHECK}'`));
  user.models["claude-code"].answers.push(succeeds(FIX, 'csa run "Go deeper"; echo "exit $?"'));

  const turn = await user.manage("claude-code", [calls("claude-code", "run", { ...RUN, tool: "codex" })]);

  const [first, second] = await user.sessions();
  const { stdout: brief } = await user.csa("session", "result", first.session);
  expect(brief).toMatch(LANDED);
  expect(JSON.parse(turn.outputs[0])).toEqual({
    session: first.session,
    state: "done",
    decision: "approve",
    brief: `${brief}\n`,
  });
  expect(first).toMatchObject({ tool: "codex", parent: null, confinement: "bubblewrap" });
  expect(second).toMatchObject({ tool: "claude-code", parent: first.session, decision: "approve" });
  expect(user.read("../project/greeting.txt")).toBe("hello\n");

  const [layer1, layer2] = [user.models.codex.turns[0], user.models["claude-code"].turns[1]];
  expect(layer2.outputs[1]).toMatch(/max_depth is 2.*exit 2/s);
  expect(sent(turn)).toContain(SKILL);
  for (const employee of [layer1, layer2]) expect(sent(employee)).not.toMatch(/csa-manager|mcp__csa/);
});

describe.each(TOOLS)("$name as the manager", ({ name }) => {
  const employee = name === "claude-code" ? "codex" : "claude-code";

  test("dispatches through MCP with the shell's state, config and logins, and gets the brief", async () => {
    const user = await newManager({ config: "not the file that counts" });
    Object.assign(user.env, {
      XDG_STATE_HOME: path.join(user.home, "state"),
      ...(name !== "opencode" && { XDG_CONFIG_HOME: path.join(user.home, "config") }),
      GREETING: "hello",
    });
    const config = `run.tool = "${employee}"\nrun.gate = ['[ "$GREETING" = hello ]']`;
    user.write(path.join(user.env.XDG_CONFIG_HOME ?? ".config", "csa-runner/config.toml"), config);
    await user.setUp(name);
    user.models[employee].answers.push(succeeds(FIX));

    // Codex can be told of a folder other than its own.
    const where = name === "codex" ? { cwd: user.home, flags: ["--cd", user.repository] } : {};
    const turn = await user.manage(name, [calls(name, "run", RUN)], where);

    expect(turn.outputs[0]).toMatch(LANDED);
    expect(turn.outputs[0]).toContain("Checks: 2 of 2 passed");
    expect(sent(turn)).toContain(SKILL);
    expect(user.models[employee].turns[0].key).toBe(`key-for-${employee}`);
    expect(await user.sessions()).toMatchObject([{ tool: employee, landed: true }]);
  });

  test("leaves its session running when it exits", async () => {
    const user = await newManager();
    await user.setUp(name);
    const gate = path.join(user.temp, "go");
    user.models[employee].answers.push(succeeds(`until [ -e ${gate} ]; do sleep 0.1; done; ${FIX}`));

    const turn = await user.manage(name, [calls(name, "run", { ...RUN, tool: employee, detach: true })]);

    user.write(gate, "");
    const id = /(?:RUNNING|QUEUED)\. Session (\w+)/.exec(turn.outputs[0])[1];
    expect((await user.csa("session", "wait", id)).stdout).toMatch(LANDED);
  });
});

describe.each(TOOLS)("$name as an employee", ({ name }) => {
  test.each([[[]], [["--no-sandbox"]]])("cannot take up the manager's skill, with flags %j", async (flags) => {
    const user = await newManager();
    for (const tool of new Set(["claude-code", name])) await user.setUp(tool);
    // Gemini CLI has no flag that hides a skill, so without a sandbox it lists it and is refused it.
    const listed = name === "gemini" && flags.length > 0;
    const tries = listed ? [{ call: { name: "activate_skill", input: { name: SKILL } } }] : [];
    user.models[name].answers.push(succeeds(...tries, FIX));
    await user.run("approve", RUN.prompt, "--done-when", CHECK, "--tool", name, ...flags);
    const [turn] = user.models[name].turns;
    if (listed) expect(turn.outputs[0]).toMatch(/not found|denied/i);
    else expect(sent(turn)).not.toContain(SKILL);
  });
});

describe.each([
  { how: "by setup", flags: [] },
  { how: "by setup", flags: ["--no-sandbox"] },
  { how: "by hand", flags: [] },
  { how: "by hand", flags: ["--no-sandbox"] },
])("Codex as an employee with the server registered $how, and flags $flags", ({ how, flags }) => {
  test("gets no way round its depth or scope", async () => {
    const user = await newManager({ config: "tools.codex.mcp = true" });
    if (how === "by setup") await user.setUp("codex");
    else {
      // With a full path and no variables, neither the shim nor the environment tells the server who is calling.
      const entry = `command = "${user.home}/../bin/csa"\nargs = ["mcp"]\ndefault_tools_approval_mode = "approve"`;
      user.write(".codex/config.toml", `${user.read(".codex/config.toml")}\n[mcp_servers.csa]\n${entry}\n`);
    }
    const call = (name, input) => calls("codex", name, input);
    user.models.codex.answers.push(
      succeeds(
        call("run", { prompt: "Work on the checkout", cd: user.repository, land: true }),
        call("check", {}),
        call("run", { prompt: "Add a file", scope: ["**"], attempts: 1 }),
        FIX,
      ),
      succeeds(call("run", { prompt: "Go deeper" }), "touch other.txt"),
    );

    const bounds = ["--done-when", CHECK, "--scope", "greeting.txt", "--tool", "codex"];
    const session = await user.run("approve", RUN.prompt, ...bounds, ...flags);

    const [layer1, layer2] = user.models.codex.turns;
    expect(layer1.outputs[0]).toContain("outside your workspace");
    expect(layer1.outputs[1]).toContain("it is for the manager");
    expect(layer1.outputs[2]).toMatch(/REJECT.*out_of_scope/s);
    expect(layer2.outputs[0]).toContain("max_depth is 2");
    expect((await user.sessions()).map(({ parent }) => parent)).toEqual([null, session.session]);
  });
});

test("the strict profile has csa's tools, and none that reads or edits", async () => {
  const user = await newManager();
  await user.setUp("claude-code", "--strict");
  user.models.codex.answers.push(succeeds(FIX));

  const steps = [{ read: `${user.repository}/greeting.txt` }, calls("claude-code", "run", { ...RUN, tool: "codex" })];
  const turn = await user.manage("claude-code", steps, { flags: ["--agent", "csa-manager"] });

  const own = ["batch", "debate", "decide", "implement", "kill", "land", "list", "plan", "pr", "review", "run", "wait"];
  const offered = turn.body.tools.map(({ name }) => name).filter((name) => !HARMLESS.includes(name));
  expect(offered.sort()).toEqual(own.map((name) => `mcp__csa__${name}`));
  expect(sent(turn)).toContain("Managing with csa");
  expect(sent(turn)).not.toContain("The fast path");
  expect(turn.outputs[0]).toContain("No such tool");
  expect(turn.outputs[1]).toMatch(LANDED);
});
