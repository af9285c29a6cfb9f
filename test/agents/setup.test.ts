import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { walk } from "../../src/system/files.ts";
import { newManager } from "./manager.ts";

/** `mine` is a user's settings, of which every part of `kept` has to survive. */
const CLIENTS = [
  {
    name: "claude-code",
    program: "claude",
    skill: ".claude/skills/csa-manager/SKILL.md",
    file: ".claude.json",
    mine: '{ "theme": "dark-daltonized", "mcpServers": { "mine": { "command": "true", "env": { "A": "$SECRET_KEY" } } } }',
    kept: ["dark-daltonized", '"mine"', "$SECRET_KEY"],
    listed: /^csa: .* mcp - /m,
  },
  {
    name: "codex",
    program: "codex",
    skill: ".codex/skills/csa-manager/SKILL.md",
    file: ".codex/config.toml",
    mine: '# Above\r\nmodel = "mine" # beside\r\n\r\n[mcp_servers.mine]\r\n# Within\r\ncommand = "true"\r\n\r\n# Last\r\n[analytics]\r\nenabled = false\r\n',
    kept: ["# Above", 'model = "mine" # beside', "[mcp_servers.mine]", "# Within", "# Last", "enabled = false"],
    listed: /^csa +\S+ .*mcp .*ANTHROPIC_API_KEY.*enabled/m,
  },
  {
    name: "codex",
    program: "codex",
    skill: ".codex/skills/csa-manager/SKILL.md",
    file: ".codex/config.toml",
    mine: 'mcp_servers = { mine = { command = "true" } } # inline\n',
    kept: ['mine = { command = "true" }', "# inline"],
    listed: /^csa +\S+ .*mcp .*ANTHROPIC_API_KEY.*enabled/m,
  },
  {
    name: "gemini",
    program: "gemini",
    skill: ".gemini/skills/csa-manager/SKILL.md",
    file: ".gemini/settings.json",
    mine: '{\n  // Above\n  "mcpServers": { "mine": { "command": "true", "env": { "A": "$SECRET_KEY" } } } /* beside */\n}\n',
    kept: ["// Above", "/* beside */", '"mine"', "$SECRET_KEY"],
    listed: /csa .*- Connected/,
  },
  {
    name: "opencode",
    program: "opencode",
    skill: ".config/opencode/skills/csa-manager/SKILL.md",
    file: ".config/opencode/opencode.jsonc",
    mine: '{\n  // Above\n  "mcp": {\n    "mine": { "type": "local", "command": ["true", "{env:SECRET_KEY}"] }, // beside\n  },\n}\n',
    kept: ["// Above", "// beside", '"mine"', "{env:SECRET_KEY}"],
    listed: /csa .*connected/,
  },
];

const SECRET = "a-value-that-must-stay-off-the-disk";

async function newcomer() {
  const user = await newManager();
  fs.rmSync(user.home, { recursive: true });
  fs.mkdirSync(user.home);
  Object.assign(user.env, { SECRET_KEY: SECRET, GEMINI_CLI_TRUST_WORKSPACE: "true" });
  const files = () => [...walk(user.home)].filter((file) => fs.lstatSync(file).isFile());
  const snapshot = () => Object.fromEntries(files().map((file) => [file, fs.readFileSync(file, "latin1")]));
  return { ...user, snapshot };
}

describe.each(CLIENTS)("csa setup $name", ({ name, program, skill, file, mine, kept, listed }) => {
  test.each(["an empty home", "a home with settings"])("in %s", async (home) => {
    const user = await newcomer();
    const servers = async () => (await user.shell(program, ["mcp", "list"])).all;
    const own = home === "an empty home" ? [] : kept;
    if (own.length > 0) {
      // As a dotfiles manager leaves it.
      user.write("dotfiles/settings", mine);
      fs.mkdirSync(path.dirname(path.join(user.home, file)), { recursive: true });
      fs.symlinkSync(path.join(user.home, "dotfiles/settings"), path.join(user.home, file));
    }
    const expectKept = () => {
      for (const part of own) expect(user.read(file)).toContain(part);
      if (own.length > 0) expect(fs.lstatSync(path.join(user.home, file)).isSymbolicLink()).toBe(true);
    };

    const before = user.snapshot();
    const planned = await user.setUp(name, "--dry-run");
    expect(user.snapshot()).toEqual(before);

    expect((await user.setUp(name)).steps).toEqual(planned.steps);
    const after = user.snapshot();
    expect(JSON.stringify(after)).not.toContain(SECRET);
    expect(user.read(skill)).toContain("# Managing with csa");
    expectKept();

    expect((await user.setUp(name)).steps).toEqual([]);
    expect((await user.setUp(name, "--remove", "--dry-run")).steps).toHaveLength(2);
    expect(user.snapshot()).toEqual(after);

    // With no `csa` on the PATH, the entry changes to the full command, as after a move.
    const script = fs.realpathSync(path.join(user.home, "../bin/csa"));
    fs.rmSync(path.join(user.home, "../bin/csa"));
    await user.shell(script, ["setup", name]);
    const list = await servers();
    expect(list).toMatch(listed);
    expect(list).toContain(script);
    expectKept();

    await user.shell(script, ["setup", name, "--remove"]);
    expect(await servers()).not.toMatch(/\bcsa\b/);
    expect(fs.existsSync(path.dirname(path.join(user.home, skill)))).toBe(false);
    expectKept();
    expect((await user.shell(script, ["setup", name, "--remove"])).stdout).toBe(`Nothing to remove for ${name}.`);
  });
});

test("what the user adds to Codex's entry stays when a new variable is added", async () => {
  const user = await newcomer();
  await user.setUp("codex");
  const edited = user.read(".codex/config.toml").replace('"approve"', '"prompt"').replace('"mcp"', '$&, "--wait", "9"');
  user.write(".codex/config.toml", `${edited}\n[mcp_servers.csa.env]\nOWN = "1"\n`);
  user.env.JAVA_HOME = "/opt/java";
  await user.setUp("codex");
  const { transport } = JSON.parse((await user.shell("codex", ["mcp", "get", "csa", "--json"])).stdout);
  expect(transport).toMatchObject({ env: { OWN: "1" }, env_vars: expect.arrayContaining(["JAVA_HOME", "SECRET_KEY"]) });
  expect(transport.args).toEqual(["mcp", "--wait", "9"]);
  expect(user.read(".codex/config.toml")).toContain('default_tools_approval_mode = "prompt"');
});

test("doctor tells of each login, with no call to a model and no key", async () => {
  const user = await newManager();
  const diagnose = async () => {
    const { stdout, exitCode } = await user.csa("doctor", "--json");
    expect(stdout).not.toContain("key-for-");
    const { checks } = JSON.parse(stdout);
    return {
      exitCode,
      ...Object.fromEntries(checks.map(({ check, status, detail }) => [check, `${status}: ${detail}`])),
    };
  };
  const each = (text) => Object.fromEntries(CLIENTS.map(({ name }) => [name, expect.stringMatching(text)]));

  await user.setUp("codex");
  expect(await diagnose()).toMatchObject({
    exitCode: 0,
    ...each(/^ok: Has a login/),
    review: expect.stringMatching(/^ok: .* by codex/),
    manager: "ok: codex is set up",
  });

  for (const name of ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "SCRIPTED_TOKEN"]) delete user.env[name];
  expect(await diagnose()).toMatchObject({
    exitCode: 1,
    ...each(/^(fail|warn): Not logged in/),
    review: expect.stringMatching(/^warn: There is no reviewer/),
  });

  await user.shell("sh", ["-c", "echo key-for-storing | codex login --with-api-key"]);
  expect(await diagnose()).toMatchObject({ codex: expect.stringMatching(/^ok: Has a login/) });
  expect(Object.values(user.models).flatMap(({ turns, strays }) => [...turns, ...strays])).toEqual([]);
});
