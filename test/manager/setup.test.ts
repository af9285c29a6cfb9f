// The real CLIs are in test/agents. Here is what needs none.
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect } from "vitest";
import { withoutEntry } from "../../src/setup/jsonc.ts";
import { forwardedVariables } from "../../src/setup/variables.ts";
import { test } from "../support/project.ts";

test("taking an entry out of JSON keeps its neighbours and every comment", () => {
  const gap = fc.constantFrom("", " ", "\r\n", "/* a, b */", "// c,\n");
  const names = fc.shuffledSubarray(["one", "two", "csa"], { minLength: 1 });
  fc.assert(
    fc.property(names, fc.infiniteStream(gap), fc.boolean(), (keys, gaps, trailing) => {
      const space = () => gaps.next().value;
      const members = keys.map((key) => `${space()}"${key}": {"a": [1]}${space()}`).join(",");
      const text = `{"mcp": {${members}${trailing ? "," : ""}${space()}}}`;
      const [changed, errors] = [withoutEntry(text, ["mcp", "csa"]), []];
      const left = Object.keys(parse(changed, errors, { allowTrailingComma: trailing }).mcp);
      expect([left, errors]).toEqual([keys.filter((key) => key !== "csa"), []]);
      expect(changed.match(/a, b|c,\n/g)).toEqual(text.match(/a, b|c,\n/g));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a server asks for the shell's variables, but not those of a terminal or of a running agent", () => {
  const env = { JAVA_HOME: "1", ACME_KEY: "1", PWD: "1", TMUX_PANE: "1", CLAUDECODE: "1", GIT_DIR: "1", "A.B": "1" };
  const usual = forwardedVariables({});
  expect(usual).toEqual(expect.arrayContaining(["XDG_STATE_HOME", "ANTHROPIC_API_KEY", "CSA_REQUESTS"]));
  expect(forwardedVariables(env)).toEqual([...usual, "ACME_KEY", "JAVA_HOME"]);
});

test("setup leaves alone what is the user's own, and undoes a registration that fails", async ({ project }) => {
  const p = await project();
  const setup = async (...args) => {
    const { stdout, stderr, exitCode } = await p.csa("setup", ...args);
    return `${exitCode} ${stdout} ${stderr}`;
  };
  expect(await setup("cursor")).toMatch(/^2 .*Use one of claude-code, codex, gemini, opencode/s);
  expect(await setup("codex", "--strict")).toMatch(/^2 .*claude-code only/);
  expect(await setup("codex")).toMatch(/^2 .*codex is not installed/);

  const config = "../home/.codex/config.toml";
  p.write("../bin/codex", '#!/bin/sh\n[ "$2" = remove ] && : > ~/.codex/config.toml || { echo Locked; exit 1; }\n');
  for (const [text, refusal] of [
    ['[mcp_servers.csa]\ncommand = "other"\n', /^2 .*has another server that is named csa/],
    ['key = "sk-secret\n', /^2 (?!.*sk-secret).*is not valid TOML/s],
    ['mcp_servers.csa = { command = "/old/csa", args = ["mcp"] }\n', /^2 .*`codex mcp add` failed: Locked/],
  ]) {
    p.write(config, text);
    expect(await setup("codex")).toMatch(refusal);
    expect(p.read(config)).toBe(text);
  }

  const skill = "../home/.gemini/skills/csa-manager/SKILL.md";
  p.write("../bin/gemini", "#!/bin/sh\n");
  expect(await setup("Gemini")).toMatch(/^0 Done for gemini/);
  p.write(skill, p.read(skill).replace("## Dispatch", "## Dispatch, my way"));
  expect(await setup("gemini")).toMatch(/^2 .*SKILL.md holds edits of your own/);
  expect(await setup("gemini", "--remove")).toMatch(/^0 .*Kept, as it is your own/s);
  expect([p.has(skill), p.has("../home/.gemini/extensions/csa")]).toEqual([true, false]);
});

test("what the user has put in and around csa's own entry outlasts setup", async ({ project }) => {
  const p = await project();
  for (const tool of ["codex", "gemini"]) p.write(`../bin/${tool}`, "#!/bin/sh\nexit 1\n");
  const config = "../home/.codex/config.toml";
  const [above, below] = ["# [mcp_servers.off]\r\n[mcp_servers.csa] # mine\r\n", '# Why\r\ncommand = "/old/csa"\r\n'];
  const rest =
    'args = ["mcp"]\r\n\r\n[mcp_servers.csa.tools.run]\r\napproval_mode = "approve"\r\n[other]\r\ncommand = "x"\r\n';
  p.write(config, above + below + rest);
  expect((await p.csa("setup", "codex")).stdout).toMatch(/^Done/);
  for (const kept of [above, "# Why\r\ncommand =", rest.slice(rest.indexOf("\r")), "env_vars"])
    expect(p.read(config)).toContain(kept);
  expect(p.read(config)).not.toMatch(/\/old\/|default_tools_approval_mode/);
  expect((await p.csa("setup", "codex")).stdout).toBe("codex is set up already.");

  const extension = "../home/.gemini/extensions/csa/gemini-extension.json";
  const own = { name: "csa", version: "2", mcpServers: { mine: { command: "true" } } };
  p.write(extension, JSON.stringify(own));
  await p.csa("setup", "gemini");
  expect(Object.keys(JSON.parse(p.read(extension)).mcpServers)).toEqual(["mine", "csa"]);
  await p.csa("setup", "gemini", "--remove");
  expect(JSON.parse(p.read(extension))).toEqual(own);

  p.write("../home/.claude.json/file", "");
  expect((await p.csa("setup", "claude-code")).stderr).toMatch(/^csa: .*\.claude\.json cannot be read/);
  expect((await p.csa("doctor")).stdout).toMatch(/WARN +manager +.*cannot be read/);
});
