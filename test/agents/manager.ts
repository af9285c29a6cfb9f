// A real agent CLI in the manager's seat, as a person would start it.
import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { PACKAGE } from "./install.ts";
import { WISH } from "./model.ts";
import { newUser } from "./user.ts";

/** Claude Code and Codex soon start without a server that has not answered, as on a busy machine. */
const SERVER_WAIT_MS = 60_000;

const SEATS = {
  "claude-code": {
    line: ["claude", "--print", WISH, "--allowedTools", "mcp__csa", "Bash(csa *)"],
    call: (name) => ({ name: `mcp__csa__${name}` }),
    env: { CLAUDE_CODE_MCP_STARTUP_WAIT_MS: `${SERVER_WAIT_MS}` },
  },
  codex: {
    line: ["codex", "exec", "-c", `mcp_optional_startup_grace_ms=${SERVER_WAIT_MS}`, WISH],
    call: (name) => ({ namespace: "mcp__csa", name }),
    env: { CODEX_API_KEY: "key-for-codex" },
  },
  gemini: {
    line: ["gemini", "--yolo", "--prompt", WISH],
    call: (name) => ({ name: `mcp_csa_${name}` }),
    env: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
  },
  opencode: {
    line: ["opencode", "run", "--title", "Manage", WISH],
    call: (name) => ({ name: `csa_${name}` }),
  },
};

/** A step in which this tool's model calls one of csa's MCP tools. */
export function calls(tool, name, input) {
  return { call: { ...SEATS[tool].call(name), input } };
}

/** A new user who has `csa` on the PATH. */
export async function newManager(options) {
  const user = await newUser(options);
  fs.symlinkSync(path.join(PACKAGE, "bin/csa.js"), path.join(user.home, "../bin/csa"));
  const shell = (program, args, { env, cwd = user.repository } = {}) =>
    execa(program, args, { cwd, env: { ...user.env, ...env }, extendEnv: false, stdin: "ignore", all: true });

  async function setUp(...args) {
    return JSON.parse((await shell("csa", ["setup", "--json", ...args])).stdout);
  }

  /** Has the tool take these steps, and gives its turn. An output there is what the model's next request held. */
  async function manage(tool, run, { flags = [], cwd } = {}) {
    const { line, env } = SEATS[tool];
    const model = user.models[tool];
    model.answers.unshift({ run });
    const { all } = await shell(line[0], [...line.slice(1), ...flags], { env, cwd });
    const turn = model.turns.find(({ prompt }) => prompt.includes(WISH));
    expect(turn?.outputs, all).toHaveLength(run.length);
    return turn;
  }

  const sessions = async () => JSON.parse((await user.csa("session", "list", "--json")).stdout);
  return { ...user, shell, setUp, manage, sessions };
}
